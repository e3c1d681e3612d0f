#include "game/world/create_options.hpp"

#include "wire/fields.hpp"

namespace tenure::game {
namespace {

std::vector<std::string> read_tags(Fields& fields) {
  const Array* items = fields.optional_array("tags");
  if (items == nullptr) return {};
  if (items->size() > max_tags) {
    fields.reject("tags", "has more than " + std::to_string(max_tags) + " items", Code::too_large);
    return {};
  }
  std::vector<std::string> tags;
  for (const Value& item : *items) {
    const auto* tag = item.get_if<std::string>();
    if (tag == nullptr || tag->empty() || tag->size() > max_tag_bytes) {
      fields.reject("tags",
                    "must hold strings of 1 to " + std::to_string(max_tag_bytes) + " bytes");
      return {};
    }
    tags.push_back(*tag);
  }
  return tags;
}

}  // namespace

Result<CreateOptions> parse_create_options(WorldId id, const Value& request) {
  Fields fields(request);
  CreateOptions options{.id = std::move(id)};
  if (const Map* config = fields.optional_map("config")) options.config = *config;
  const std::string visibility =
      fields.optional_text("visibility", max_tag_bytes).value_or("public");
  options.is_private = visibility == "private";
  if (!options.is_private && visibility != "public") {
    fields.reject("visibility", R"(must be "public" or "private")");
  }
  options.join_code = fields.optional_text("join_code", max_join_code_bytes);
  options.mode = fields.optional_id("mode", max_tag_bytes);
  options.label = fields.optional_text("label", max_world_label_bytes);
  options.tags = read_tags(fields);
  if (const Status status = fields.status(); !status) return status.error();
  return options;
}

std::string normalize_join_code(std::string_view code) {
  std::string normal;
  for (const char letter : code) {
    if (letter >= 'a' && letter <= 'z') {
      normal += static_cast<char>(letter - 'a' + 'A');
    } else if ((letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9')) {
      normal += letter;
    }
  }
  return normal;
}

bool join_codes_match(std::string_view expected, std::string_view supplied) {
  const std::string normal = normalize_join_code(expected);
  return !normal.empty() && normal == normalize_join_code(supplied);
}

}  // namespace tenure::game
