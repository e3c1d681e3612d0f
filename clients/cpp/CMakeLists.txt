tenure_library(tenure_client PUBLIC tenure_wire
               PRIVATE tenure_tls tenure_websocket Boost::headers Threads::Threads)
