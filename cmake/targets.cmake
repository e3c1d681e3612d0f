# The sources of the current folder and of its subfolders, but for those that are named after OUT or
# have a CMakeLists.txt of their own.
function(tenure_sources out)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB_RECURSE lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
  list(REMOVE_ITEM lists CMakeLists.txt)
  list(TRANSFORM lists REPLACE /CMakeLists.txt "")
  foreach(folder ${lists} ${ARGN})
    list(FILTER sources EXCLUDE REGEX ^${folder}/)
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# tenure_library(NAME [PUBLIC ...] [PRIVATE ...]): the current folder as a library.
function(tenure_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  tenure_sources(sources)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# tenure_test(NAME [EXCEPT folders...] [LINK ...]): the current folder as one Catch2 program, each of
# whose cases is a CTest test. Tests are built without optimisation, which halves their build time.
function(tenure_test name)
  cmake_parse_arguments(ARG "" "" "EXCEPT;LINK" ${ARGN})
  tenure_sources(sources ${ARG_EXCEPT})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE tenure_test_support ${ARG_LINK})
  target_compile_options(${name} PRIVATE -O0)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/printing.hpp)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  catch_discover_tests(${name} TEST_PREFIX "${name}: " PROPERTIES TIMEOUT 300 LABELS ${name})
endfunction()
