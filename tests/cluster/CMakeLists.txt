add_subdirectory(harness)

# tests/disks uses these too.
set(shared_sources checks.cpp recorded.cpp shell.cpp)
list(TRANSFORM shared_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_library(tenure_cluster_checks STATIC ${shared_sources})
target_link_libraries(tenure_cluster_checks PUBLIC tenure_harness)
target_compile_options(tenure_cluster_checks PRIVATE -O0)

tenure_test(cluster_tests LINK tenure_cluster_checks tenure_storage)
get_target_property(own_sources cluster_tests SOURCES)
list(REMOVE_ITEM own_sources ${shared_sources})
set_target_properties(cluster_tests PROPERTIES SOURCES "${own_sources}")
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
