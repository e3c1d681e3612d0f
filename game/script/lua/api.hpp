// Lua's headers for its C++ build. <lua.hpp> is for the C build, whose linkage may be another.
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
