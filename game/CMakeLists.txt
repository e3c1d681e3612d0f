tenure_library(tenure_game PUBLIC tenure_wire PRIVATE ${CMAKE_DL_LIBS})
add_subdirectory(lua)

# tenure_game_library(NAME FOLDER SOURCES...): a C++ game, built as FOLDER/NAME.so.
function(tenure_game_library name folder)
  add_library(${name}_game MODULE ${ARGN})
  target_link_libraries(${name}_game PRIVATE tenure_game)
  # The game keeps its copy of the API to itself.
  target_link_options(${name}_game PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${name}_game PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                                LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()
