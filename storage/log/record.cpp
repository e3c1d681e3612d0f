#include "storage/log/record.hpp"

#include "storage/files.hpp"
#include "storage/layout.hpp"
#include "wire/record.hpp"

namespace tenure::storage {
namespace {

constexpr std::size_t record_field_bytes = 8;

}  // namespace

std::vector<std::pair<LogItem, std::string_view>> LogRecord::items() const {
  std::vector<std::pair<LogItem, std::string_view>> found;
  for (Unpacker in(body); !in.is_at_end();) {
    const std::string_view bytes = in.skip();
    const Result<LogItem> item = unpack<LogItem>(bytes);
    if (!item) throw Damage("record " + std::to_string(number) + " of the log is malformed");
    found.emplace_back(*item, bytes);
  }
  return found;
}

void finish_record(std::string& bytes, replication::StoreId store, std::uint64_t number) {
  std::string head;
  append_number(head, store.value);
  append_number(head, number);
  append_number(head, bytes.size() - LogRecord::head_bytes);
  head.copy(bytes.data(), head.size());
  seal(bytes);
}

std::optional<LogRecord> record_at(std::string_view file, std::size_t offset,
                                   replication::StoreId store) {
  constexpr std::size_t overhead = LogRecord::head_bytes + record_field_bytes;
  if (offset > file.size() || file.size() - offset < overhead) return std::nullopt;
  const std::string_view rest = file.substr(offset);
  const auto field = [&](std::size_t place) {
    return read_number(rest.substr(place * record_field_bytes, record_field_bytes));
  };
  const std::uint64_t length = field(2);
  if (field(0) != store.value || length > rest.size() - overhead ||
      !unsealed(rest.substr(0, length + overhead))) {
    return std::nullopt;
  }
  return LogRecord{field(1), offset, offset + length + overhead,
                   rest.substr(LogRecord::head_bytes, length)};
}

std::optional<LogRecord> record_from(std::string_view file, std::size_t offset,
                                     replication::StoreId store) {
  std::string start;
  append_number(start, store.value);
  for (; (offset = file.find(start, offset)) != std::string_view::npos; ++offset) {
    if (std::optional<LogRecord> record = record_at(file, offset, store)) return record;
  }
  return std::nullopt;
}

}  // namespace tenure::storage
