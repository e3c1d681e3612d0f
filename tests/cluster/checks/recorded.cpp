#include "tests/cluster/checks/recorded.hpp"

#include <sstream>

#include "tests/cluster/harness/cluster.hpp"
#include "tests/support/printing.hpp"

namespace tenure::testing {
namespace {

// A later build may add fields to a reply.
bool still_says(const Value& reply, const Value& said) {
  if (reply.kind() != said.kind()) return false;
  if (const auto* fields = said.get_if<Map>()) {
    return std::ranges::all_of(*fields, [&](const auto& field) {
      return reply.find(field.first) != nullptr && still_says(reply[field.first], field.second);
    });
  }
  const auto* items = said.get_if<Array>();
  return items != nullptr ? std::ranges::equal(reply.as<Array>(), *items, still_says)
                          : reply == said;
}

}  // namespace

int check_recorded_answers(const client::Url& url, const std::filesystem::path& file,
                           const std::string& token) {
  std::istringstream lines(read_file(file));
  int asked = 0;
  for (std::string line; std::getline(lines, line); ++asked) {
    const Value recorded = json(line);
    CAPTURE(recorded);
    const Value reply = must(client::result_of(must(
        client::post(url, {recorded["user"].as<std::string>(), token},
                     recorded["op"].as<std::string>(), recorded["fields"].as<Map>(), patience))));
    CAPTURE(reply);
    Value said = recorded["result"];
    // A stored world's next random number must no longer be one that could be foreseen.
    if (recorded["fields"]["command"] == "roll") said.as<Map>().erase("value");
    CHECK(still_says(reply, said));
  }
  return asked;
}

}  // namespace tenure::testing
