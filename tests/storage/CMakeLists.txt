add_subdirectory(replication)
add_subdirectory(lease)
tenure_test(storage_tests LINK tenure_storage)
