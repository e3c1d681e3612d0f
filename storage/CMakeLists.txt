add_subdirectory(replication)
tenure_library(tenure_storage PUBLIC tenure_replication Threads::Threads
               PRIVATE tenure_metrics RocksDB::rocksdb-shared)
add_subdirectory(lease)
target_link_libraries(tenure_lease PUBLIC tenure_storage)
