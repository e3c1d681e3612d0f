#include "cluster-config/readers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "cluster-config/notation.hpp"
#include "cluster-config/origins.hpp"
#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::config {
namespace {

namespace fs = std::filesystem;

Error must_be(const std::string& wanted, const Value& given) {
  std::string shown(describe(given.kind()));
  if (const auto* text = given.get_if<std::string>()) {
    shown = "the text " + quote(*text);
  } else if (given.kind() == Value::Kind::boolean || std::isfinite(given.number().value_or(NAN))) {
    shown = to_json(given);
  }
  return invalid("is " + shown + "; it must be " + wanted);
}

// Empty for a value of any other kind.
std::string text_of(const Value& value) {
  const auto* text = value.get_if<std::string>();
  return text != nullptr ? *text : "";
}

// An integer is read as the same digits in quotes would be.
std::string amount_of(const Value& value) {
  return value.kind() == Value::Kind::integer ? to_json(value) : text_of(value);
}

bool is_one_line(std::string_view text) {
  return !text.empty() &&
         std::ranges::none_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; });
}

fs::path resolve(const fs::path& folder, const std::string& path) {
  const fs::path resolved = (folder / path).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

Status store_secret(std::string& field, std::string_view secret, std::size_t shortest) {
  if (secret.size() < shortest) {
    return invalid("is too short; give it at least " + std::to_string(shortest) +
                   " characters, as from `openssl rand -hex 32`");
  }
  field = secret;
  return {};
}

}  // namespace

Result<std::string> read_small_file(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored)) return invalid("it is a folder");
  std::ifstream in(file, std::ios::binary);
  if (!in) return invalid(std::generic_category().message(errno));
  std::string content(mib + 1, '\0');
  in.read(content.data(), static_cast<std::streamsize>(content.size()));
  if (in.bad()) return invalid(std::generic_category().message(errno));
  if (!in.eof()) return invalid("it is larger than 1 MiB");
  return content.substr(0, in.gcount());
}

namespace read {

Reader flag(bool& field) {
  return [&field](const Value& value) -> Status {
    if (value.kind() != Value::Kind::boolean) return must_be("true or false, unquoted", value);
    field = value.as<bool>();
    return {};
  };
}

Reader count(std::size_t& field, std::size_t least, std::size_t most) {
  return [&field, least, most](const Value& value) -> Status {
    const auto* number = value.get_if<std::int64_t>();
    if (number == nullptr || std::cmp_less(*number, least) || std::cmp_greater(*number, most)) {
      return must_be("an integer from " + std::to_string(least) + " to " + std::to_string(most),
                     value);
    }
    field = *number;
    return {};
  };
}

Reader real(double& field, std::int64_t least, std::int64_t most) {
  return [&field, least, most](const Value& value) -> Status {
    const double number = value.number().value_or(NAN);
    if (std::isnan(number) || number < static_cast<double>(least) ||
        number > static_cast<double>(most)) {
      return must_be("a number from " + std::to_string(least) + " to " + std::to_string(most),
                     value);
    }
    field = number;
    return {};
  };
}

Reader size(std::size_t& field, std::size_t least, std::size_t most) {
  return [&field, least, most](const Value& value) -> Status {
    const std::optional<std::size_t> bytes = parse_size(amount_of(value));
    if (!bytes || *bytes < least || *bytes > most) {
      return must_be("a size from " + quote(format_size(least)) + " to " +
                         quote(format_size(most)) + ", in whole bytes or with KiB, MiB or GiB",
                     value);
    }
    field = *bytes;
    return {};
  };
}

Reader duration(Millis& field, Millis least, Millis most) {
  return [&field, least, most](const Value& value) -> Status {
    const std::optional<Millis> time = parse_duration(amount_of(value));
    if (!time || *time < least || *time > most) {
      return must_be("a duration from " + quote(format_duration(least)) + " to " +
                         quote(format_duration(most)) + ", with the unit ms, s, m or h",
                     value);
    }
    field = *time;
    return {};
  };
}

Reader text(std::string& field) {
  return [&field](const Value& value) -> Status {
    field = text_of(value);
    if (!is_one_line(field)) return must_be("one line of text in quotes", value);
    return {};
  };
}

Reader name(std::string& field) {
  return [&field](const Value& value) -> Status {
    constexpr std::size_t longest = 32;
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    };
    field = text_of(value);
    if (field.empty() || field.size() > longest || !std::ranges::all_of(field, is_plain) ||
        std::isalnum(field[0]) == 0) {
      return must_be(
          R"(1 to 32 letters, digits, "-", "_" or "." in quotes, a letter or digit first)", value);
    }
    return {};
  };
}

Reader address(Address& field) {
  return [&field](const Value& value) -> Status {
    const std::optional<Address> parsed = parse_address(text_of(value));
    if (!parsed) {
      return must_be(R"(a host and a port from 1 to 65535, as in "127.0.0.1:7401" or "[::1]:7401")",
                     value);
    }
    field = *parsed;
    return {};
  };
}

Reader reachable_address(std::optional<Address>& field) {
  return [&field](const Value& value) -> Status {
    if (Status read = address(field.emplace())(value); !read) return read;
    if (field->host == "0.0.0.0" || field->host == "::") {
      return must_be("this host's own name or address, since other nodes connect to it", value);
    }
    return {};
  };
}

Reader urls(std::vector<std::string>& field) {
  return [&field](const Value& value) -> Status {
    constexpr std::size_t most = 16;
    // A URL may hold a password, so the value is not shown.
    const Error malformed = invalid(
        R"(is malformed; it must list 1 to 16 URLs of scheme, host and port, as in ["http://127.0.0.1:2379"])");
    const auto* list = value.get_if<Array>();
    if (list == nullptr || list->empty() || list->size() > most) return malformed;
    for (const Value& item : *list) {
      const std::optional<Url> url = parse_url(text_of(item));
      if (!url) return malformed;
      field.push_back(url->to_string());
    }
    return {};
  };
}

Reader path(fs::path& field, const fs::path& folder) {
  return [&field, folder](const Value& value) -> Status {
    const std::string given = text_of(value);
    if (!is_one_line(given)) return must_be(R"(a path in quotes, with "/" between folders)", value);
    if (given.starts_with("~/"))
      return must_be(R"(a path without "~", which is not expanded)", value);
    field = resolve(folder, given);
    return {};
  };
}

Reader readable_path(fs::path& field, const fs::path& folder) {
  return [&field, folder](const Value& value) -> Status {
    if (text_of(value).find("-----BEGIN") != std::string::npos) {
      return invalid("holds PEM text; put that in a file, and give the file's path");
    }
    if (Status read = path(field, folder)(value); !read) return read;
    const Result<std::string> content = read_small_file(field);
    if (content) return {};
    return invalid("names " + quote(field.string()) + ", which cannot be read: " +
                   content.error().message + "; `tenure certs` makes certificates");
  };
}

Reader program(std::string& field, const fs::path& folder) {
  return [&field, folder](const Value& value) -> Status {
    if (Status read = text(field)(value); !read) return read;
    if (field.find('/') != std::string::npos) field = resolve(folder, field);
    return {};
  };
}

Reader origins(std::vector<std::string>& field) {
  return [&field](const Value& value) -> Status {
    const auto* list = value.get_if<Array>();
    if (list == nullptr) return must_be(R"(a list, as in ["https://game.example.com"])", value);
    for (const Value& item : *list) {
      const std::optional<Origin> origin = parse_origin(text_of(item));
      if (!origin && text_of(item) != "*") {
        return invalid("has an entry that " +
                       must_be(R"("*", or a scheme and host with no path, as in )"
                               R"("https://game.example.com" or "http://localhost:5173")",
                               item)
                           .message);
      }
      field.push_back(origin ? origin->to_string() : "*");
    }
    return {};
  };
}

Reader secret(std::string& field, std::size_t shortest) {
  return [&field, shortest](const Value& value) -> Status {
    if (value.kind() != Value::Kind::text) return invalid("is not text; put it in quotes");
    return store_secret(field, value.as<std::string>(), shortest);
  };
}

Reader secret_file(std::string& field, std::size_t shortest, const fs::path& folder) {
  return [&field, shortest, folder](const Value& value) -> Status {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (!is_one_line(text_of(value))) return invalid("is not a path; give a file's path in quotes");
    // The path is not shown either: it may be the secret itself, under the wrong key.
    const Result<std::string> content = read_small_file(resolve(folder, text_of(value)));
    if (!content) {
      return invalid("names a file that cannot be read: " + content.error().message +
                     "; check the path, which starts at " + quote(folder.string()));
    }
    std::string_view held = *content;
    if (held.starts_with(byte_order_mark)) held.remove_prefix(byte_order_mark.size());
    const Status stored = store_secret(field, trim(held), shortest);
    if (!stored) return invalid("names a file whose content " + stored.error().message);
    return {};
  };
}

Reader secret_env(std::string& field, std::size_t shortest) {
  return [&field, shortest](const Value& value) -> Status {
    // The name is not shown: it may be the secret itself, under the wrong key.
    const char* held = std::getenv(text_of(value).c_str());
    if (held == nullptr) {
      return invalid(R"(names an environment variable that is not set; set it, and give its )"
                     R"(name with no "$")");
    }
    const Status stored = store_secret(field, trim(held), shortest);
    if (!stored) return invalid("names a variable whose value " + stored.error().message);
    return {};
  };
}

Reader choice(std::vector<std::string_view> names, std::function<void(std::size_t)> store) {
  return [names = std::move(names), store = std::move(store)](const Value& value) -> Status {
    if (value.kind() != Value::Kind::text) return must_be(list_choices(names), value);
    const auto& given = value.as<std::string>();
    const auto found = std::ranges::find(names, lower_case(trim(given)));
    if (found == names.end()) {
      return invalid("has the unknown value " + quote(given) + "; " + suggest(given, names));
    }
    store(found - names.begin());
    return {};
  };
}

Reader word(std::string& field, const std::vector<std::string_view>& names) {
  return choice(names, [&field, names](std::size_t at) { field = names[at]; });
}

}  // namespace read
}  // namespace tenure::config
