add_subdirectory(model)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE tenure_sim tenure_replication)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME "simulator: 2000 seeds" COMMAND simulate 1 2000)

# A second build of storage/replication/, the only one in which a rule can be broken on purpose.
file(GLOB rules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/storage/replication/*.cpp)
add_executable(mutants mutants.cpp ${rules})
target_compile_definitions(mutants PRIVATE TENURE_MUTATIONS)
target_link_libraries(mutants PRIVATE tenure_sim)
set_target_properties(mutants PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(mutant 1:commit_without_last_copy 1:ack_before_sync 2:ignore_fence 3:take_over_out_of_sync
               4:ack_log_length 5:shrink_before_confirmed 6:grow_without_waiting
               6:erase_on_old_record 7:forget_unanswered 8:ignore_store_id 9:read_without_round
               10:hand_over_to_any 11:skip_inquiry 12:recover_longest_log
               13:refill_unchecked 13:refill_in_sync)
  string(REPLACE ":" ";" parts ${mutant})
  list(GET parts 0 rule)
  list(GET parts 1 name)
  add_test(NAME "simulator: catches ${name} against rule ${rule}" COMMAND mutants ${name})
endforeach()
