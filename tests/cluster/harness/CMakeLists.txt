tenure_library(tenure_harness PUBLIC tenure_client tenure_process tenure_test_support
                                     Threads::Threads PRIVATE tenure_lease)
target_compile_options(tenure_harness PRIVATE -O0)
add_dependencies(tenure_harness tenure)
