// docs/clients/operations.md is written from the table. With TENURE_REWRITE set, this test does
// that.
#include <fstream>
#include "actors/kinds/addresses.hpp"
#include "actors/kinds/all.hpp"
#include "actors/protocol/calls.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::actors {

namespace {

namespace fs = std::filesystem;

// The page that gives its fields, in a table's row or in braces; or else the one that names it most
// often.
std::string page_describing(const std::map<fs::path, std::string>& pages, std::string_view name) {
  const std::string quoted = "`" + std::string(name);
  std::pair<int, fs::path> best;
  for (const auto& [path, text] : pages) {
    int score = 0;
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
      if (std::string_view("`\" ").find(text[at + name.size()]) != std::string::npos) ++score;
    }
    if (text.find("\n| " + quoted + "` |") != std::string::npos) score += 100;
    if (text.find(quoted + " {") != std::string::npos) score += 10;
    if (score > best.first) best = {score, path};
  }
  INFO("no page of docs/ describes " << name);
  REQUIRE(best.first > 0);
  return "[" + best.second.filename().string() + "](" + best.second.string() + ")";
}

std::string row_of(const Operation& operation) {
  constexpr std::array senders{"users", "users, admins", "admins", "anyone"};
  std::string what = operation.mode == Mode::subscription ? "subscription" : "read";
  if (operation.writes()) what = goes_on_streams(operation) ? "write, on streams" : "write";
  const bool of_world = operation.kind != nullptr && operation.kind->letter == kinds::world;
  const bool works =
      operation.paused == WhilePaused::works || operation.paused == WhilePaused::frees_seat;
  if (of_world && works) what += "; also while paused";
  return "| `" + std::string(operation.name) + "` | " +
         senders.at(static_cast<std::size_t>(operation.access)) + " | " + what + " | ";
}

}  // namespace

TEST_CASE("the reference lists the operations of the table, and a page describes each") {
  const fs::path reference = testing::source_path("docs/clients/operations.md");
  std::map<fs::path, std::string> pages;
  for (const auto& file : fs::recursive_directory_iterator(testing::source_path("docs"))) {
    const fs::path link = file.path().lexically_relative(reference.parent_path());
    if (link.extension() != ".md" || file.path() == reference ||
        link.string().starts_with("../internals"))
      continue;
    pages[link] = testing::read_file(file);
  }
  std::set<std::string> rows;
  for (const Operation& operation : all_kinds().operations()) {
    rows.insert(row_of(operation) + page_describing(pages, operation.name) + " |\n");
  }

  const std::string text = testing::read_file(reference);
  const std::string rule = "|---|---|---|---|\n";
  std::string expected = text.substr(0, text.find(rule) + rule.size());
  for (const std::string& row : rows) expected += row;
  if (std::getenv("TENURE_REWRITE") != nullptr) std::ofstream(reference) << expected;
  INFO("run this test with TENURE_REWRITE=1 to bring the page up to date");
  CHECK(testing::read_file(reference) == expected);
}

}  // namespace tenure::actors
