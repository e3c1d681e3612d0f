tenure_library(tenure_lua PUBLIC tenure_script PRIVATE lua)

# The Lua half of the test kit goes into the program as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS test_kit.lua)
file(READ test_kit.lua test_kit)
file(CONFIGURE OUTPUT test_kit_source.cpp @ONLY CONTENT [[
#include <string_view>
namespace tenure::game::lua {
constexpr std::string_view test_kit_text = R"lua(@test_kit@)lua";
std::string_view test_kit_source() { return test_kit_text; }
}
]])
target_sources(tenure_lua PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/test_kit_source.cpp)
