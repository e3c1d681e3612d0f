tenure_library(tenure_game PUBLIC tenure_wire PRIVATE ${CMAKE_DL_LIBS})
add_library(tenure::game ALIAS tenure_game)
add_subdirectory(script)
