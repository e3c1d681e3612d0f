tenure_library(tenure_game PUBLIC tenure_wire PRIVATE ${CMAKE_DL_LIBS})
add_subdirectory(lua)
