tenure_library(tenure_lease FOLDERS etcd managed PUBLIC tenure_wire tenure_config tenure_metrics
               PRIVATE tenure_tls CURL::libcurl spdlog::spdlog Threads::Threads)
