tenure_library(tenure_wire PRIVATE msgpack nlohmann_json::nlohmann_json PkgConfig::XXHASH)
target_compile_definitions(tenure_wire PRIVATE MSGPACK_NO_BOOST)
