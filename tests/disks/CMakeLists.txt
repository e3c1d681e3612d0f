add_subdirectory(kit)
add_subdirectory(damage)
tenure_test(disk_tests EXCEPT preload LINK tenure_disk_kit tenure_cluster_checks)

foreach(name kill_at_call slow_while)
  add_library(${name} MODULE preload/${name}.cpp)
  # It is also loaded into the programs that a node starts, which have no sanitizer's runtime.
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/disks)
  add_dependencies(disk_tests ${name})
endforeach()

add_test(NAME "damage: 40 places" COMMAND damage --places 40 --seed 1)
set_tests_properties("damage: 40 places" PROPERTIES TIMEOUT 600 LABELS disk_tests)
