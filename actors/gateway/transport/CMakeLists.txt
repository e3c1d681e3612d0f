tenure_library(tenure_transport PUBLIC tenure_config tenure_wire
               PRIVATE Boost::headers Threads::Threads)
