#include "cli/store/store_tools.hpp"

#include <spdlog/fmt/fmt.h>
#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>
#include <set>
#include <thread>

#include "actors/admin/stores/orders.hpp"
#include "actors/admin/stores/row_page.hpp"
#include "actors/kinds/all.hpp"

namespace tenure::cli {

std::vector<Flag> with_admin_flags(std::vector<Flag> own, TargetFlags& target) {
  own.insert(
      own.end(),
      {{"--url", &target.url, "URL", "The gateway ($TENURE_URL, or http://127.0.0.1:7401)"},
       {"--token", &target.token, "TOKEN", "The admin token ($TENURE_TOKEN)"},
       {"--config", &target.config, "FILE", "Take the gateways and admin token from this file"},
       {"--ca-file", &target.ca_file, "FILE",
        "For https: the certificates to trust ($TENURE_CA_FILE, or the system's)"}});
  return own;
}

Status with_retries(const std::function<Status(int attempt)>& attempt) {
  constexpr int attempts = 8;
  constexpr std::array passing{Code::unavailable, Code::timeout, Code::overloaded, Code::too_fast};
  for (int number = 0;; ++number) {
    Status status = attempt(number);
    if (status || number + 1 == attempts || std::ranges::count(passing, status.error().code) == 0)
      return status;
    std::cerr << "Trying again: " << status.error().message << '\n';
    std::this_thread::sleep_for(std::min(Millis(250 << number), Millis(5000)));
  }
}

Pinned::Pinned(Target target, Value result)
    : target_(std::move(target)), result_(std::move(result)) {}

Pinned::~Pinned() {
  try {
    tell_nodes("drop");
  } catch (const std::exception& error) {
    std::cerr << "The nodes keep the pinned state for another minute: " << error.what() << '\n';
  }
}

std::set<std::string> Pinned::nodes() const {
  std::set<std::string> names;
  for (const Value& copy : copies()) names.insert(copy["node"].as<std::string>());
  return names;
}

// A pin that is not dropped expires, and one that is not kept fails its next page.
void Pinned::tell_nodes(const std::string& verb) const {
  for (const std::string& node : nodes()) {
    std::ignore =
        ask_admin(target_, "admin.pin." + verb, {{"pin", result_["pin"]}, {"node", node}});
  }
}

Result<Value> Pinned::page(const std::string& verb, Map copy, const Value& from) {
  if (const auto now = std::chrono::steady_clock::now();
      now - kept_at_ > actors::pin_lifetime / 4) {
    kept_at_ = now;
    tell_nodes("keep");
  }
  copy["pin"] = result_["pin"];
  copy["from"] = from;
  // A limit on the rate of requests must slow a long read down, and not start it over.
  constexpr int most_pauses = 100;
  for (int pauses = 0;; ++pauses) {
    Result<Value> read = ask_admin(target_, "admin.pin." + verb, copy);
    const Code code = read ? Code::internal : read.error().code;
    if (pauses == most_pauses || (code != Code::too_fast && code != Code::overloaded)) return read;
    std::this_thread::sleep_for(Millis(100));
  }
}

std::string bytes_of(const Value& field) {
  const auto* text = field.get_if<std::string>();
  return text != nullptr ? from_base64(*text).value_or("") : "";
}

std::string megabytes(std::uint64_t bytes) {
  return fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

std::string utc_time(Timestamp time) {
  const std::time_t seconds = time / 1000;
  std::tm parts{};
  std::array<char, 40> text{};
  if (gmtime_r(&seconds, &parts) == nullptr) return "-";
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

void ProgressLines::show(const std::string& line) {
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_at_ < std::chrono::seconds(2)) return;
  shown_at_ = now;
  std::cerr << line << '\n';
}

Result<std::set<storage::ActorKey>> read_backup(
    storage::BackupReader& reader, const std::string& doing,
    const std::function<void(std::vector<storage::StateRow>)>& take) {
  std::set<storage::ActorKey> damaged;
  for (ProgressLines progress;;) {
    Result<std::vector<storage::StateRow>> rows = reader.next_rows();
    if (!rows) return rows.error();
    if (rows->empty()) return damaged;
    damaged.merge(actors::damaged_in(*rows));
    if (take) take(*std::move(rows));
    progress.show(doing + ": " + megabytes(reader.bytes_read()) +
                  (reader.size() ? " of " + megabytes(*reader.size()) : ""));
  }
}

std::string describe_actors(const std::set<storage::ActorKey>& actors) {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> names;
  for (const storage::ActorKey& actor : actors) {
    if (names.size() < most_named) names.push_back(actors::all_kinds().describe(actor));
  }
  const std::size_t more = actors.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string describe_backup(const storage::BackupHeader& header) {
  return "the cluster " + quote(header.cluster) + " as of " + utc_time(header.taken_at);
}

}  // namespace tenure::cli
