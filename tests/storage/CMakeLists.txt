add_subdirectory(replication)
add_subdirectory(lease)
