add_subdirectory(harness)
add_subdirectory(checks)

tenure_test(cluster_tests EXCEPT libraries plugins LINK tenure_cluster_checks tenure_storage)
add_dependencies(cluster_tests bank_game)
if(TENURE_SANITIZE)
  target_compile_definitions(cluster_tests PRIVATE TENURE_SANITIZED)
endif()

foreach(name diary throwing_diary)
  tenure_game_library(${name} ${PROJECT_BINARY_DIR}/tests/plugins plugins/diary.cpp)
  add_dependencies(cluster_tests ${name}_game)
endforeach()
target_compile_definitions(throwing_diary_game PRIVATE DIARY_THROWS)
target_link_libraries(cluster_tests PRIVATE OpenSSL::Crypto)

tenure_game_library(second_bank ${PROJECT_BINARY_DIR}/tests/games libraries/second_bank.cpp)
add_dependencies(cluster_tests second_bank_game old_abi_game)
