#include "game/text/data.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <set>

#include "wire/json.hpp"
#include "wire/text.hpp"

namespace tenure::game {

namespace {

constexpr std::size_t most_csv_columns = 1024;
// With short cells under long names, the rows may weigh far more than the file.
constexpr std::size_t most_csv_bytes = std::size_t{64} << 20;
constexpr std::size_t csv_cell_overhead = 64;

Error csv_error(std::size_t line, const std::string& cause) {
  return {Code::bad_request, "line " + std::to_string(line) + ": " + cause};
}

struct CsvRow {
  std::size_t line = 0;
  // Up to the last that is not empty.
  std::vector<std::string> cells;
};

class CsvSplitter {
 public:
  explicit CsvSplitter(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    // Excel's own way to name the separator.
    if (rest_.size() > 5 && lower_case(rest_.substr(0, 4)) == "sep=" && is_line_end(rest_[5])) {
      separator_ = rest_[4];
      rest_.remove_prefix(5);
    } else {
      separator_ = most_frequent_in_header();
    }
  }

  char separator() const { return separator_; }

  Result<std::vector<CsvRow>> rows() {
    std::vector<CsvRow> all;
    while (!rest_.empty()) {
      CsvRow row{line_};
      do {
        Result<std::string> next = cell();
        if (!next) return next.error();
        if (!is_utf8(*next) || next->find('\0') != std::string::npos) {
          return csv_error(line_, R"(the text is not UTF-8; save the file as "CSV UTF-8")");
        }
        if (row.cells.size() < most_csv_columns) {
          row.cells.push_back(*std::move(next));
        } else if (!next->empty()) {
          return csv_error(line_,
                           "there are over " + std::to_string(most_csv_columns) + " columns");
        }
      } while (take(separator_));
      take_line_end();
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) all.push_back(std::move(row));
    }
    return all;
  }

 private:
  static bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

  char most_frequent_in_header() const {
    std::string unquoted;
    bool is_quoted = false;
    for (const char letter :
         rest_.substr(std::min(rest_.find_first_not_of(" \r\n"), rest_.size()))) {
      if (letter == '"') is_quoted = !is_quoted;
      if (!is_quoted && is_line_end(letter)) break;
      if (!is_quoted) unquoted += letter;
    }
    return std::ranges::max({',', ';', '\t'}, {},
                            [&](char each) { return std::ranges::count(unquoted, each); });
  }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_line_end() {
    const bool has_return = take('\r');
    const bool is_taken = take('\n') || has_return;
    if (is_taken) ++line_;
    return is_taken;
  }

  bool is_at_cell_end() const {
    return rest_.empty() || rest_[0] == separator_ || is_line_end(rest_[0]);
  }

  void skip_spaces() {
    while (!is_at_cell_end() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
  }

  Result<std::string> cell() {
    skip_spaces();
    if (take('"')) return quoted_cell();
    std::string text;
    for (; !is_at_cell_end(); rest_.remove_prefix(1)) text += rest_[0];
    text.resize(text.find_last_not_of(" \t") + 1);
    return text;
  }

  Result<std::string> quoted_cell() {
    const std::size_t first_line = line_;
    std::string text;
    while (true) {
      if (rest_.empty()) return csv_error(first_line, "a quote is never closed");
      if (take_line_end()) {
        text += '\n';
      } else if (!take('"')) {
        text += rest_[0];
        rest_.remove_prefix(1);
      } else if (take('"')) {
        text += '"';
      } else {
        break;
      }
    }
    skip_spaces();
    if (is_at_cell_end()) return text;
    return csv_error(line_, "text follows a closing quote; write a quote inside a cell twice");
  }

  std::string_view rest_;
  char separator_ = ',';
  std::size_t line_ = 1;
};

// Null if it is none. "007" is a code, and no number.
Value number_in_cell(std::string text, bool has_decimal_commas) {
  if (has_decimal_commas) std::ranges::replace(text, ',', '.');
  const std::string_view digits = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') return {};
  const char* end = text.data() + text.size();
  std::int64_t whole = 0;
  if (const auto [stop, error] = std::from_chars(text.data(), end, whole); stop == end) {
    return error == std::errc() ? Value(whole) : Value();
  }
  double real = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, real);
  return stop == end && error == std::errc() && std::isfinite(real) ? Value(real) : Value();
}

Value boolean_in_cell(std::string_view text) {
  const std::string small = lower_case(text);
  return small == "true" || small == "false" ? Value(small == "true") : Value();
}

// Gives each row its cell, in the narrowest type that all of the column's have.
void fill_column(std::span<const CsvRow> rows, std::size_t column, const std::string& name,
                 bool has_decimal_commas, Array& records) {
  const std::array<std::function<Value(const std::string&)>, 3> readers{
      [=](const std::string& text) { return number_in_cell(text, has_decimal_commas); },
      boolean_in_cell, [](const std::string& text) { return text; }};
  for (const auto& read : readers) {
    std::size_t row = 0;
    for (; row < rows.size(); ++row) {
      if (column >= rows[row].cells.size() || rows[row].cells[column].empty()) continue;
      Value cell = read(rows[row].cells[column]);
      if (cell.is_null()) break;
      records[row].as<Map>()[name] = std::move(cell);
    }
    if (row == rows.size()) return;
  }
}

// A spreadsheet that separates by semicolons may write a thousand as "1.000".
Status check_points(std::span<const CsvRow> rows, std::size_t column) {
  const CsvRow* doubtful = nullptr;
  for (const CsvRow& row : rows) {
    if (column >= row.cells.size() || row.cells[column].empty()) continue;
    const std::string& cell = row.cells[column];
    if (number_in_cell(cell, true).is_null()) return {};
    const std::size_t point = cell.find('.');
    if (point == std::string::npos) continue;
    if (cell.size() - point != 4 || cell.find_first_of("123456789") > point) return {};
    if (doubtful == nullptr) doubtful = &row;
  }
  if (doubtful == nullptr) return {};
  return csv_error(doubtful->line, "the point in " + quote(doubtful->cells[column]) +
                                       " may mark thousands; leave it out, or make it a comma");
}

// As a spreadsheet shows a number or a failed formula: "$1,200", "15%", "#DIV/0!".
bool is_formatted_number(std::string text, bool has_decimal_commas) {
  if (text.starts_with('#')) return text == "#N/A" || text.ends_with('!') || text.ends_with('?');
  for (const std::string_view mark : {",", ".", " ", "\u00A0", "\u202F"}) {
    for (std::size_t at = text.rfind(mark); at != std::string::npos && at > 0;
         at = text.rfind(mark, at - 1)) {
      const std::size_t next = at + mark.size();
      if (std::min(text.find_first_not_of("0123456789", next), text.size()) == next + 3)
        text.erase(at, mark.size());
    }
  }
  for (const std::string_view sign : {"$", "€", "£", "¥", "%", " ", "\u00A0"}) {
    if (text.starts_with(sign)) text.erase(0, sign.size());
    if (text.ends_with(sign)) text.resize(text.size() - sign.size());
  }
  return !number_in_cell(text, has_decimal_commas).is_null();
}

// One such cell would turn all the numbers of its column into text.
Status check_formats(std::span<const CsvRow> rows, std::size_t column, bool has_decimal_commas) {
  constexpr std::size_t longest_number = 64;
  const CsvRow* formatted = nullptr;
  bool has_number = false;
  for (const CsvRow& row : rows) {
    if (column >= row.cells.size() || row.cells[column].empty()) continue;
    const std::string& cell = row.cells[column];
    if (!number_in_cell(cell, has_decimal_commas).is_null()) {
      has_number = true;
    } else if (cell.size() > longest_number || !is_formatted_number(cell, has_decimal_commas)) {
      return {};
    } else if (formatted == nullptr) {
      formatted = &row;
    }
  }
  if (formatted == nullptr || !has_number) return {};
  return csv_error(
      formatted->line,
      quote(formatted->cells[column]) +
          " is among numbers, but is no plain number; format its column as plain numbers");
}

Status check_columns(const CsvRow& header, std::span<const CsvRow> rows) {
  std::set<std::string_view> names;
  for (const std::string& name : header.cells) {
    if (!name.empty() && !names.insert(name).second)
      return csv_error(header.line, "two columns are named " + quote(name));
  }
  if (header.cells.size() == 1 && !rows.empty() && rows.front().cells.size() > 1)
    return csv_error(header.line,
                     "it names one column, but the next row has more; if it is a title, remove it");
  std::size_t bytes = 0;
  for (const CsvRow& row : rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (row.cells[column].empty()) continue;
      if (column >= header.cells.size() || header.cells[column].empty()) {
        return csv_error(row.line, quote(row.cells[column]) +
                                       " is in a column that has no name; if it belongs to the "
                                       "cell before, put that in quotes");
      }
      bytes += header.cells[column].size() + csv_cell_overhead;
    }
    if (bytes > most_csv_bytes) return csv_error(row.line, "the rows weigh over 64 MiB by here");
  }
  return {};
}

}  // namespace

bool is_data_file(std::string_view name) {
  const std::string small = lower_case(name);
  return small.ends_with(".json") || small.ends_with(".csv") || small.ends_with(".tsv");
}

Result<Value> read_csv(std::string_view text) {
  CsvSplitter splitter(text);
  const Result<std::vector<CsvRow>> all = splitter.rows();
  if (!all) return all.error();
  if (all->empty()) return csv_error(1, "there is no row of column names");
  const CsvRow& header = all->front();
  const std::span<const CsvRow> rows = std::span(*all).subspan(1);
  if (const Status fits = check_columns(header, rows); !fits) return fits.error();
  Array records(rows.size(), Map{});
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    // Where a spreadsheet separates by semicolons, its decimal mark is the comma.
    const bool has_decimal_commas = splitter.separator() == ';';
    Status clear = check_formats(rows, column, has_decimal_commas);
    if (clear && has_decimal_commas) clear = check_points(rows, column);
    if (!clear) return clear.error();
    fill_column(rows, column, header.cells[column], has_decimal_commas, records);
  }
  return records;
}

Result<Value> read_data(std::string_view name, std::string_view text) {
  if (!lower_case(name).ends_with(".json")) return read_csv(text);
  return from_json(text, {.bytes = text.size()});
}

}  // namespace tenure::game
