tenure_test(safety_tests LINK tenure_cluster_checks tenure_disk_kit tenure_actors)
if(TENURE_SANITIZE)
  target_compile_definitions(safety_tests PRIVATE TENURE_SANITIZED)
endif()
