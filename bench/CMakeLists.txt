if(TARGET tenure)
  add_executable(failover_bench failover_bench.cpp)
  target_link_libraries(failover_bench PRIVATE tenure_harness)
endif()
