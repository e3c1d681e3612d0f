add_subdirectory(process)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/node_command.cpp)
  tenure_sources(sources)
  add_executable(tenure ${sources})
  target_link_libraries(tenure PRIVATE tenure_client tenure_config tenure_process CLI11::CLI11)
  set_source_files_properties(main.cpp PROPERTIES
                              COMPILE_DEFINITIONS TENURE_VERSION="${PROJECT_VERSION}")
  # Games that are shared libraries use the program's symbols.
  set_target_properties(tenure PROPERTIES ENABLE_EXPORTS ON
                                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
