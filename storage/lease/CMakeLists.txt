tenure_library(tenure_lease PUBLIC tenure_wire tenure_config tenure_metrics tenure_process
               PRIVATE tenure_tls CURL::libcurl spdlog::spdlog Threads::Threads)
