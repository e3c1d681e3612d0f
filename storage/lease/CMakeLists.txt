tenure_library(tenure_lease PUBLIC tenure_wire tenure_config tenure_curl tenure_metrics tenure_process
               PRIVATE tenure_tls spdlog::spdlog Threads::Threads)
