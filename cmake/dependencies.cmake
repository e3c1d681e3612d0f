# Everything comes from Debian 12; scripts/install-packages names the packages.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(cpp-jwt CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(msgpack CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(RocksDB CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
# The C++ build of Lua: the C build's errors skip destructors.
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4-c++)

# CAF 0.17 ships no CMake config file.
add_library(caf INTERFACE)
foreach(part core io openssl)
  find_library(CAF_${part} caf_${part} REQUIRED)
  target_link_libraries(caf INTERFACE ${CAF_${part}})
endforeach()
target_link_libraries(caf INTERFACE OpenSSL::SSL Threads::Threads)
