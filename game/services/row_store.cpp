#include "game/services/row_store.hpp"

#include <array>
#include <boost/endian/conversion.hpp>
#include <stdexcept>

namespace tenure::game {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

}  // namespace

std::optional<std::string> RowStore::get(std::string_view name) const {
  const auto written = writes_.find(name);
  return written != writes_.end() ? written->second : source_->get(name);
}

void RowStore::scan(std::string_view prefix, std::string_view first,
                    const RowSource::Visitor& visit) const {
  const std::string from = std::string(prefix).append(first);
  bool wants_more = true;
  const auto give = [&](std::string_view name, std::string_view bytes) {
    wants_more = name.starts_with(prefix) && visit(name.substr(prefix.size()), bytes);
  };
  auto next = writes_.lower_bound(from);
  const auto give_written = [&](std::optional<std::string_view> up_to) {
    for (; wants_more && next != writes_.end() && (!up_to || next->first <= *up_to); ++next) {
      if (next->second) give(next->first, *next->second);
    }
  };
  source_->scan(from, [&](std::string_view name, std::string_view bytes) {
    give_written(name);
    if (wants_more && !writes_.contains(name)) give(name, bytes);
    return wants_more;
  });
  give_written(std::nullopt);
}

std::string sortable(std::int64_t number) {
  std::array<unsigned char, sortable_bytes> bytes{};
  boost::endian::store_big_u64(bytes.data(), static_cast<std::uint64_t>(number) ^ sign_bit);
  return {bytes.begin(), bytes.end()};
}

std::int64_t from_sortable(std::string_view name) {
  if (name.size() < sortable_bytes) throw std::out_of_range("a row's name lacks its number");
  const auto* bytes = reinterpret_cast<const unsigned char*>(name.data());
  return static_cast<std::int64_t>(boost::endian::load_big_u64(bytes) ^ sign_bit);
}

}  // namespace tenure::game
