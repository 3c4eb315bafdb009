#include "core/table/header.hpp"

#include <algorithm>
#include <set>

#include "core/table/amount.hpp"
#include "core/table/title_evidence.hpp"

namespace gpualgo {
namespace {

bool is_unit_or_type(const Cell& cell) {
  const std::string_view text = cell.text;
  return is_missing(cell.kind) || is_known_unit(text) || (holds("([", text.front()) && holds(")]", text.back())) ||
         is_among(text,
                  " unit units count percent ratio years days hours minutes seconds degrees continuous discrete "
                  "numeric number real float double int integer string text c ");
}

bool has_equal_cells(const Record& record) {
  std::set<std::string_view> seen;
  return std::ranges::any_of(record.cells,
                             [&](const Cell& cell) { return !cell.text.empty() && !seen.insert(cell.text).second; });
}

class HeaderFinder {
 public:
  HeaderFinder(const Input& input, const RecordReader& reader, std::deque<Record>& records,
               const HeaderOptions& options)
      : input_(input),
        reader_(reader),
        records_(records),
        options_(options),
        shape_(records),
        known_titles_(options.known_titles.begin(), options.known_titles.end()) {}

  Header take() {
    header_.width = shape_.width();
    if (options_.title_row == TitleRow::absent) {
      drop_captions();
    } else if (const std::optional<size_t> index = find_titles()) {
      records_.erase(records_.begin(), records_.begin() + static_cast<ptrdiff_t>(*index));
      take_titles();
      take_further_title_rows();
    } else if (!take_unusual_titles(drop_captions()) && options_.title_row == TitleRow::present && !records_.empty()) {
      take_titles();
    }
    return header_;
  }

 private:
  Place place(const Record& record) const { return {input_.name(), record.line}; }

  // A caption or a row of group names leaves most columns empty.
  bool spans_table(const Record& record) const {
    return shape_.fits(record) && (record.width() == shape_.width() || 2 * record.filled() > shape_.width());
  }

  bool has_known_titles(const Record& record) const {
    const auto is_known = [&](const Cell& cell) { return !cell.text.empty() && known_titles_.contains(cell.text); };
    return 2 * static_cast<size_t>(std::ranges::count_if(record.cells, is_known)) > shape_.width();
  }

  RecordRole verdict_on(size_t index) const {
    const Record& record = records_[index];
    const TitleEvidence evidence(records_, index, shape_);
    const RecordRole role = evidence.role();
    if (has_known_titles(record)) return RecordRole::titles;
    const auto is_known = [&](const Cell& cell) { return options_.is_known_word(cell.text); };
    if (shape_.numeric_columns() == 0 && options_.known_words != nullptr) {
      // A file's only row may be a query with new categories, so it counts as data.
      if (std::ranges::any_of(record.cells, is_known) || index + 1 == records_.size()) return RecordRole::data;
      if (std::ranges::any_of(records_[index + 1].cells, is_known) && shape_.width() > 1) return RecordRole::titles;
    }
    if (role != RecordRole::unclear || options_.title_row == TitleRow::present) return role;
    if (shape_.numeric_columns() == 0) {
      fail_at({input_.name(), evidence.repeat_line()}, GPUALGO_BAD_INPUT,
              "this row repeats line {}, and both may be column titles or data; give --titles yes or no", record.line);
    }
    fail_at(place(record), GPUALGO_BAD_INPUT,
            "the numbers in this row may be column titles or data; give --titles yes or no");
  }

  // The first record that spans the table decides. Whatever stands above titles is a caption.
  std::optional<size_t> find_titles() const {
    const auto first = std::ranges::find_if(records_, [&](const Record& record) { return spans_table(record); });
    if (first == records_.end()) return std::nullopt;
    const auto index = static_cast<size_t>(first - records_.begin());
    const bool follows_data =
        !std::all_of(records_.begin(), first, [&](const Record& record) { return is_caption(record); });
    if (follows_data) {
      const bool is_text =
          shape_.numeric_columns() > 0 && TitleEvidence(records_, index, shape_).role() == RecordRole::titles;
      return is_text ? std::optional(index) : std::nullopt;
    }
    const RecordRole role = verdict_on(index);
    if (role == RecordRole::numeric_titles && options_.title_row == TitleRow::detect) {
      input_.job().warn(describe(place(*first)) +
                        ": the numbers in this row are read as column titles; --titles no makes them data");
    }
    return role != RecordRole::data ? std::optional(index) : std::nullopt;
  }

  void take_titles() {
    header_.line = records_.front().line;
    header_.titles.clear();
    for (Cell& cell : records_.front().cells) header_.titles.push_back(std::move(cell.text));
    header_.titles.resize(shape_.width());
    records_.pop_front();
    if (std::string& first = header_.titles[0]; first.size() > 1 && first[0] == '#' && !known_titles_.contains(first)) {
      first = trim_blanks(std::string_view(first).substr(1));
    }
  }

  // Titles that repeat cannot name their columns alone. The row above names them, as "Close, High" above "A, A" does.
  // If that row repeats too, both rows do, as in "Close A".
  void join_titles() {
    std::vector<std::string> upper = header_.titles;
    const bool are_distinct = std::set(upper.begin(), upper.end()).size() == upper.size();
    take_titles();
    for (size_t i = 0; i < upper.size() && !are_distinct; ++i) upper[i] += ' ' + header_.titles[i];
    header_.titles = std::move(upper);
  }

  bool names_units(const Record& record) const {
    for (size_t i = 0; i < shape_.width(); ++i) {
      if (shape_.numeric[i] != 0 && !is_unit_or_type(record.cells[i])) return false;
    }
    return true;
  }

  // Whether the record is a row of dashes that stands for "no units". Where every column is numeric, the dashes could
  // be missing numbers instead.
  bool names_no_units(const Record& record) const {
    const auto is_dash = [](const Cell& cell) { return cell.text.empty() || cell.text == "-"; };
    const bool has_names = shape_.numeric_columns() < shape_.width() || records_.back().cells[0].kind == CellKind::date;
    return has_names && shape_.width() > 1 && std::ranges::all_of(record.cells, is_dash);
  }

  // A second row of text may hold units, or it may hold the real titles while the first row named groups of columns.
  void take_further_title_rows() {
    const size_t numeric_columns = shape_.numeric_columns();
    const int64_t first_line = header_.line;
    while (records_.size() > 1 && shape_.fits(records_.front()) && !has_titles(records_.front())) {
      const Record& record = records_.front();
      const bool is_set_apart = !record.gap.is_empty();
      if (numeric_columns == 0 && !is_set_apart) return;
      const TitleEvidence evidence(records_, 0, shape_);
      const bool is_text = evidence.role() == RecordRole::titles;
      // A word in the only numeric column is more likely a slip in the data.
      const bool is_surely_text = is_text && (is_set_apart || numeric_columns > 1 || evidence.titles_a_word_column());
      const bool is_sparse = 2 * record.filled() <= shape_.width();
      if (is_surely_text && header_.line > first_line && record.filled() == 1 && !record.cells[0].text.empty()) {
        header_.titles[0] = record.cells[0].text;  // Below two rows of titles, pandas gives the index its own row.
        records_.pop_front();
      } else if (names_no_units(record) || (is_text && numeric_columns > 0 && names_units(record)) ||
                 (is_surely_text && is_sparse)) {
        input_.job().warn(describe(place(record)) + ": this row is left out, as a second row of titles or of units");
        records_.pop_front();
      } else if (is_surely_text && record.filled() == shape_.width() && has_equal_cells(record) &&
                 std::ranges::count(header_.titles, "") == 0) {
        join_titles();
      } else if (is_surely_text || (is_text && shape_.width() == 1)) {
        take_titles();
      } else {
        return;
      }
    }
  }

  bool has_titles(const Record& record) const {
    return std::ranges::equal(record.cells, header_.titles, {}, &Cell::text);
  }

  // A ragged row with numbers where the others have them is damaged data, which must not pass for a caption.
  bool is_caption(const Record& record) const {
    const Cell& first = record.cells[0];
    if (spans_table(record) || first.kind == CellKind::plain_number) return false;
    const auto shares_first_cell = [&](const Record& other) {
      return &other != &record && spans_table(other) && other.cells[0].text == first.text;
    };
    if (std::ranges::any_of(records_, shares_first_cell)) return false;
    size_t numbers = 0;
    for (size_t i = 0; i < std::min(shape_.width(), record.width()); ++i)
      numbers += shape_.numeric[i] != 0 && record.cells[i].is_numeric() ? 1 : 0;
    if (!shape_.fits(record)) return numbers == 0 || 2 * record.width() <= shape_.width();
    return numbers == 0 && !is_missing(first.kind) &&
           (shape_.numeric[0] != 0 || (shape_.width() > 2 && holds(first.text, ' ')));
  }

  // Returns the last caption, if it stands directly above the data.
  std::optional<Record> drop_captions() {
    std::optional<Record> last;
    while (!records_.empty() && is_caption(records_.front())) {
      last = std::move(records_.front());
      records_.pop_front();
    }
    return !records_.empty() && records_.front().gap.is_empty() ? last : std::nullopt;
  }

  // R's write.table gives no title to its row names.
  bool take_short_titles(std::optional<Record> caption) {
    if (!caption || caption->width() + 1 != shape_.width()) return false;
    const std::vector<const Cell*> names = cells_of_column(records_, 0, shape_.width());
    const ValueCounts counts(names);
    const bool is_quoted = caption->cells[0].quoted && std::ranges::all_of(names, &Cell::quoted);
    const bool are_names =
        shape_.numeric[0] == 0 || counts_rows(names) || (!names.empty() && names[0]->kind == CellKind::date);
    if (counts.distinct == std::ssize(names) &&
        (is_quoted || (are_names && (shape_.width() > 2 || !holds(caption->cells[0].text, ' '))))) {
      caption->cells.insert(caption->cells.begin(), Cell());
      records_.push_front(std::move(*caption));
      take_titles();
      return true;
    }
    if (reader_.separator() != ',') return false;
    const auto is_whole = [&](size_t column) {
      return std::ranges::all_of(cells_of_column(records_, column, shape_.width()),
                                 [](const Cell* cell) { return parse_integer(cell->text).has_value(); });
    };
    for (size_t column = 1; column < shape_.width(); ++column) {
      if (!is_whole(column) || !is_whole(column - 1)) continue;
      fail_at(place(*caption), GPUALGO_BAD_INPUT,
              "this row has one field fewer than those below, whose commas may lie inside numbers; if it is a caption, "
              "put a blank line after it or give --titles no");
    }
    return false;
  }

  // numpy.savetxt writes its header as a comment, and titles that were typed may have another separator than the rows.
  bool take_unusual_titles(const std::optional<Record>& caption) {
    if (take_short_titles(caption)) return true;
    if (caption && caption->width() == 1) {
      const std::string& text = caption->cells[0].text;
      const bool may_be_prose = holds(text, ' ') && reader_.separator() != '\t';
      if (!may_be_prose && take_titles_from(text, caption->line)) return true;
    }
    const std::string_view comment = reader_.leading_comment();
    const bool hash_is_title = comment.size() > 1 && comment[1] == reader_.separator() && comment[1] != kBlanks;
    return !comment.empty() && take_titles_from(comment.substr(hash_is_title ? 0 : 1), reader_.leading_comment_line());
  }

  bool take_titles_from(std::string_view text, int64_t line) {
    std::vector<Field> fields;
    std::string unescaped;
    for (const char separator : {reader_.separator(), ',', ';', kBlanks}) {
      if (records_.empty() || !split_fields(text, separator, fields, unescaped)) continue;
      Record record(fields, {}, line);
      if (record.width() != shape_.width() || record.filled() != shape_.width() || has_equal_cells(record)) continue;
      records_.push_front(std::move(record));
      const RecordRole role = TitleEvidence(records_, 0, shape_).role();
      if (role == RecordRole::titles || role == RecordRole::numeric_titles) {
        take_titles();
        return true;
      }
      records_.pop_front();
    }
    return false;
  }

  const Input& input_;
  const RecordReader& reader_;
  std::deque<Record>& records_;
  const HeaderOptions& options_;
  TableShape shape_;
  std::set<std::string_view> known_titles_;
  Header header_;
};

}  // namespace

Header take_header(const Input& input, const RecordReader& reader, std::deque<Record>& records,
                   const HeaderOptions& options) {
  return HeaderFinder(input, reader, records, options).take();
}

}  // namespace gpualgo
