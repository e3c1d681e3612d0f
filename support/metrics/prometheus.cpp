// Version 0.0.4 of the text format. A label's value has no control character, so JSON quotes it
// in just the same way.
#include "support/metrics/metrics.hpp"

#include <utility>

#include "wire/json.hpp"

namespace tenure::metrics {
namespace {

void write_sample(std::string& out, std::string_view name, std::string_view suffix,
                  const Map& labels, const Value& value) {
  out.append(name).append(suffix);
  const char* before = "{";
  for (const auto& [label, word] : labels) {
    out.append(std::exchange(before, ",")).append(label).append("=").append(to_json(word));
  }
  out.append(labels.empty() ? " " : "} ").append(to_json(value)).append("\n");
}

void write_histogram(std::string& out, std::string_view name, const Value& entry) {
  const auto& counts = entry["counts"].as<Array>();
  std::int64_t so_far = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    so_far += counts[i].as<std::int64_t>();
    const Value& bound = entry["bounds"][i];
    write_sample(out, name, "_bucket", {{"le", bound.is_null() ? "+Inf" : to_json(bound)}}, so_far);
  }
  write_sample(out, name, "_sum", {}, entry["sum"]);
  write_sample(out, name, "_count", {}, entry["count"]);
}

}  // namespace

std::string to_prometheus(const Map& metrics) {
  std::string out;
  for (const auto& [name, entry] : metrics) {
    const auto& type = entry["type"].as<std::string>();
    out.append("# HELP ").append(name).append(" ").append(entry["help"].as<std::string>());
    out.append("\n# TYPE ").append(name).append(" ").append(type).append("\n");
    if (type == "histogram") {
      write_histogram(out, name, entry);
    } else if (const auto* values = entry["values"].get_if<Map>()) {
      for (const auto& [word, value] : *values) {
        write_sample(out, name, "", {{entry["label"].as<std::string>(), word}}, value);
      }
    } else if (const auto* series = entry["series"].get_if<Array>()) {
      for (const Value& one : *series) {
        write_sample(out, name, "", one["labels"].as<Map>(), one["value"]);
      }
    } else {
      write_sample(out, name, "", {}, entry["value"]);
    }
  }
  return out;
}

}  // namespace tenure::metrics
