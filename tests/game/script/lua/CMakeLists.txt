# Lua itself is linked too, as the reference that proxies and patterns are compared with.
tenure_test(lua_tests LINK tenure_lua lua Threads::Threads)
add_dependencies(lua_tests bank_game)
