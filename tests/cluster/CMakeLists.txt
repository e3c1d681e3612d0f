add_subdirectory(harness)
tenure_test(cluster_tests LINK tenure_harness)
add_dependencies(cluster_tests bank_game)
