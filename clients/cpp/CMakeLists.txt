tenure_library(tenure_client PUBLIC tenure_wire PRIVATE Boost::headers Threads::Threads)
