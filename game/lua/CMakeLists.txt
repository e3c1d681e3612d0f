tenure_library(tenure_lua PUBLIC tenure_game PRIVATE PkgConfig::LUA)
