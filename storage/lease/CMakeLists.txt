tenure_library(tenure_lease FOLDERS etcd managed PUBLIC tenure_wire tenure_config
               PRIVATE CURL::libcurl spdlog::spdlog Threads::Threads)
