tenure_library(tenure_test_support PUBLIC tenure_wire Catch2::Catch2WithMain)
target_compile_definitions(tenure_test_support PUBLIC TENURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                      TENURE_BUILD_DIR="${PROJECT_BINARY_DIR}")
