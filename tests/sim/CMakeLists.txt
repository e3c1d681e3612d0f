add_subdirectory(model)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE tenure_sim)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME "simulator: 2000 seeds" COMMAND simulate 1 2000)
