# Everything comes from Debian 12 or 13; scripts/install-packages names the packages.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(cpp-jwt CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(RocksDB CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
# The C++ build of Lua: the C build's errors skip destructors.
# Linked in, since a command makes some hundred calls of it.
pkg_check_modules(LUA REQUIRED lua5.4-c++)
find_library(LUA_ARCHIVE NAMES liblua5.4-c++.a lua5.4-c++ REQUIRED)
add_library(lua INTERFACE)
target_include_directories(lua SYSTEM INTERFACE ${LUA_INCLUDE_DIRS})
target_link_libraries(lua INTERFACE ${LUA_ARCHIVE} ${CMAKE_DL_LIBS})

# Debian 12 has none, so scripts/install-quickjs unpacks that of Debian 13 into build/.
set(unpacked ${PROJECT_SOURCE_DIR}/build/quickjs/usr)
find_path(QUICKJS_INCLUDE quickjs.h PATHS ${unpacked}/include PATH_SUFFIXES quickjs REQUIRED)
find_library(QUICKJS_ARCHIVE libquickjs.a PATHS ${unpacked}/lib/${CMAKE_LIBRARY_ARCHITECTURE}
             PATH_SUFFIXES quickjs REQUIRED)
add_library(quickjs INTERFACE)
target_include_directories(quickjs SYSTEM INTERFACE ${QUICKJS_INCLUDE})
target_link_libraries(quickjs INTERFACE ${QUICKJS_ARCHIVE} Threads::Threads m)

# Its CMake package and target have other names in each version.
find_path(MSGPACK_INCLUDE msgpack/pack.hpp REQUIRED)
add_library(msgpack INTERFACE)
target_include_directories(msgpack SYSTEM INTERFACE ${MSGPACK_INCLUDE})

find_library(MIMALLOC mimalloc REQUIRED)
find_library(UTF8PROC utf8proc REQUIRED)
find_program(ESBUILD esbuild REQUIRED)

# CAF 0.17 ships no CMake config file.
add_library(caf INTERFACE)
find_library(CAF_core caf_core REQUIRED)
target_link_libraries(caf INTERFACE ${CAF_core} OpenSSL::SSL Threads::Threads)
