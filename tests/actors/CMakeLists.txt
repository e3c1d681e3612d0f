add_subdirectory(gateway/transport)
