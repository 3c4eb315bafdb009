#include "core/io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/io/text.hpp"
#include "core/memory/half.hpp"

namespace gpualgo {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kSignature = "\x93NUMPY";
constexpr int64_t kLongestHeader = 1 << 16;
constexpr int64_t kLongestString = 1 << 16;
constexpr size_t kMostDimensions = 32;

// The header is a Python literal: {'descr': '<i4', 'fortran_order': False, 'shape': (3, 4), }
class HeaderParser {
 public:
  HeaderParser(const Input& input, std::string_view text, Strings strings)
      : input_(input), rest_(text), strings_(strings) {}

  ArrayLayout parse() {
    bool has_type = false;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        parse_type();
        has_type = true;
      } else if (key == "fortran_order") {
        layout_.fortran_order = accept("True");
        if (!layout_.fortran_order) expect("False");
      } else if (key == "shape") {
        parse_shape();
      } else {
        refuse(formatted("an unknown key {}", excerpt(key)));
      }
      accept(",");
    }
    if (!has_type || layout_.shape.empty()) refuse("no 'descr' or no 'shape'");
    return layout_;
  }

 private:
  [[noreturn]] void refuse(std::string_view what, gpualgo_status_t status = GPUALGO_BAD_INPUT) const {
    fail(status, "{}: byte {}: the .npy header has {}", input_.name(), input_.position() - std::ssize(rest_), what);
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view word) {
    skip_blanks();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse(formatted("{} where '{}' should be", excerpt(rest_), word));
  }

  std::string_view quoted() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void parse_type() {
    constexpr std::array<std::string_view, 12> kTypes{"b1", "i1", "i2", "i4", "i8", "u1",
                                                      "u2", "u4", "u8", "f2", "f4", "f8"};
    if (accept("[")) refuse("records with named fields; save a plain array of numbers", GPUALGO_UNSUPPORTED);
    const std::string_view name = quoted();
    const std::string_view type = name.substr(name.find_first_of("<>|=") == 0 ? 1 : 0);
    const bool is_string = strings_ == Strings::allowed && (type.starts_with('S') || type.starts_with('U'));
    const int64_t count = type.empty() ? 0 : parse_integer(type.substr(1)).value_or(0);
    if (type == "O") refuse("pickled Python objects; save them with astype(str) or astype(float)", GPUALGO_UNSUPPORTED);
    if (is_string ? count < 1 || count > kLongestString : std::ranges::find(kTypes, type) == kTypes.end()) {
      refuse(formatted("the element type {}; save integers or floats of up to 64 bits", excerpt(name)),
             GPUALGO_UNSUPPORTED);
    }
    layout_.kind = type[0];
    layout_.element_bytes = static_cast<int>(count) * (layout_.kind == 'U' ? 4 : 1);
    layout_.big_endian = name.starts_with('>') && layout_.element_bytes > 1;
  }

  void parse_shape() {
    layout_.shape.clear();
    int64_t bytes = sizeof(int64_t);
    expect("(");
    while (!accept(")")) {
      int64_t size = 0;
      const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc() || size < 0) refuse(formatted("{} where a size should be", excerpt(rest_)));
      bytes = saturating_product(bytes, std::max<int64_t>(size, 1));
      if (bytes == kInt64Max || layout_.shape.size() == kMostDimensions) refuse("a shape too large for any file");
      layout_.shape.push_back(size);
      rest_.remove_prefix(static_cast<size_t>(stop - rest_.data()));
      accept("L");  // Python 2 marked long integers.
      accept(",");
    }
    if (layout_.shape.empty()) layout_.shape = {1};  // A scalar.
  }

  const Input& input_;
  std::string_view rest_;
  Strings strings_;
  ArrayLayout layout_;
};

template <class Stored, class Target>
void convert_each(const char* stored, int64_t count, char* out, int64_t stride) {
  using Number = std::conditional_t<std::is_same_v<Stored, Float16>, float, Stored>;
  for (int64_t i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(&value, stored + i * sizeof value, sizeof value);
    const auto converted = static_cast<Target>(static_cast<Number>(value));  // NOLINT(bugprone-signed-char-misuse)
    std::memcpy(out + i * stride, &converted, sizeof converted);
  }
}

using Converter = void (*)(const char* stored, int64_t count, char* out, int64_t stride);

template <class Stored>
Converter converter_to(gpualgo_type_t as) {
  if (as == GPUALGO_FLOAT32) return convert_each<Stored, float>;
  if (as == GPUALGO_FLOAT64) return convert_each<Stored, double>;
  if constexpr (std::is_integral_v<Stored>) {
    if (as == GPUALGO_INT64) return convert_each<Stored, int64_t>;
    if (as == GPUALGO_INT32) return convert_each<Stored, int32_t>;
    if (bytes_of(as) == sizeof(Stored)) return convert_each<Stored, Stored>;
  }
  fail(GPUALGO_INTERNAL, "array elements cannot be read as {}", gpualgo_type_name(as));
}

Converter converter(const ArrayLayout& layout, gpualgo_type_t as) {
  const bool is_signed = layout.kind == 'i';
  switch (layout.element_bytes) {
    case 1:
      return is_signed ? converter_to<int8_t>(as) : converter_to<uint8_t>(as);
    case 2:
      if (layout.kind == 'f')
        return as == GPUALGO_FLOAT16 ? convert_each<uint16_t, uint16_t> : converter_to<Float16>(as);
      return is_signed ? converter_to<int16_t>(as) : converter_to<uint16_t>(as);
    case 4:
      if (layout.kind == 'f') return converter_to<float>(as);
      return is_signed ? converter_to<int32_t>(as) : converter_to<uint32_t>(as);
    default:
      if (layout.kind == 'f') return converter_to<double>(as);
      return is_signed ? converter_to<int64_t>(as) : converter_to<uint64_t>(as);
  }
}

// Where the `index`-th column of a Fortran-ordered array lies in a row-major row.
int64_t row_major_offset(const std::vector<int64_t>& shape, int64_t index) {
  int64_t offset = 0;
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    offset = offset * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return offset;
}

}  // namespace

int64_t ArrayLayout::row_size() const {
  return std::accumulate(shape.begin() + 1, shape.end(), int64_t{1}, std::multiplies());
}

gpualgo_type_t ArrayLayout::type() const {
  if (kind == 'f') return element_bytes == 8 ? GPUALGO_FLOAT64 : GPUALGO_FLOAT32;
  if (element_bytes == 1) return kind == 'i' ? GPUALGO_INT8 : GPUALGO_UINT8;
  const int bytes = kind == 'i' ? element_bytes : 2 * element_bytes;
  if (bytes == 2) return GPUALGO_INT16;
  return bytes == 4 ? GPUALGO_INT32 : GPUALGO_INT64;
}

bool is_npy(Input& input) { return input.peek(kSignature.size()) == kSignature; }

ArrayLayout read_npy_header(Input& input, Strings strings) {
  if (!is_npy(input)) fail(GPUALGO_BAD_INPUT, "{}: byte 0: the file lacks the .npy signature", input.name());
  input.skip(kSignature.size(), "the signature");
  std::array<uint8_t, 2> version{};
  input.read_exactly(version.data(), version.size(), "the .npy header");
  if (version[0] < 1 || version[0] > 3) {
    fail(GPUALGO_UNSUPPORTED, "{}: byte 6: .npy version {} is not one of 1 to 3", input.name(), version[0]);
  }
  int64_t length = 0;
  input.read_exactly(&length, version[0] == 1 ? 2 : 4, "the .npy header");
  if (length > kLongestHeader) {
    fail(GPUALGO_BAD_INPUT, "{}: byte 8: the .npy header declares {} bytes, but the limit is {}", input.name(), length,
         kLongestHeader);
  }
  std::string text(static_cast<size_t>(length), ' ');
  input.read_exactly(text.data(), length, "the .npy header");
  ArrayLayout layout = HeaderParser(input, text, strings).parse();

  const int64_t declared = saturating_product(layout.rows() * layout.row_size(), layout.element_bytes);
  if (const auto size = input.size(); size && *size - input.position() != declared) {
    fail(GPUALGO_BAD_INPUT, "{}: byte {}: the header declares {} bytes of elements, but {} follow", input.name(),
         input.position(), declared, *size - input.position());
  }
  // C order and Fortran order are the same unless at least two dimensions exceed 1.
  if (std::ranges::count_if(layout.shape, [](int64_t size) { return size != 1; }) < 2) layout.fortran_order = false;
  return layout;
}

ArrayLayout raw_layout(gpualgo_type_t type, int64_t count) {
  ArrayLayout layout{.element_bytes = static_cast<int>(bytes_of(type)), .shape = {count}};
  if (type == GPUALGO_UINT8) layout.kind = 'u';
  if (type == GPUALGO_FLOAT32 || type == GPUALGO_FLOAT64) layout.kind = 'f';
  return layout;
}

ArrayReader::ArrayReader(Input& input, ArrayLayout layout)
    : input_(input), layout_(std::move(layout)), start_(input.position()) {}

void ArrayReader::read_rows(int64_t first, int64_t count, gpualgo_type_t as, void* out) {
  const int64_t row_size = layout_.row_size();
  const int64_t bytes = bytes_of(as);
  if (count == 0 || row_size == 0) return;
  if (!layout_.fortran_order) {
    read_elements(first * row_size, count * row_size, as, static_cast<char*>(out), bytes);
    return;
  }
  for (int64_t column = 0; column < row_size; ++column) {
    char* const target = static_cast<char*>(out) + row_major_offset(layout_.shape, column) * bytes;
    read_elements(column * layout_.rows() + first, count, as, target, row_size * bytes);
  }
}

// NumPy pads strings with zeros, and stores 'U' as UTF-32.
std::string ArrayReader::read_string() {
  std::string stored(layout_.element_bytes, '\0');
  input_.read_exactly(stored.data(), std::ssize(stored), "the array's elements");
  std::string text = layout_.kind == 'S' ? stored : "";
  bool is_text = true;
  for (size_t at = 0; layout_.kind == 'U' && at < stored.size(); at += 4) {
    uint32_t code_point = 0;
    std::memcpy(&code_point, &stored[at], 4);
    is_text = append_utf8(text, layout_.big_endian ? __builtin_bswap32(code_point) : code_point) && is_text;
  }
  text.resize(text.find_last_not_of('\0') + 1);
  if (is_text && is_utf8(text)) return text;
  fail(GPUALGO_BAD_INPUT, "{}: byte {}: the string {} is not Unicode text", input_.name(),
       input_.position() - std::ssize(stored), excerpt(text));
}

void ArrayReader::read_elements(int64_t first, int64_t count, gpualgo_type_t as, char* out, int64_t stride) {
  constexpr int64_t kBatch = 1 << 14;
  constexpr std::string_view kWhat = "the array's elements";
  const int64_t width = layout_.element_bytes;
  const int64_t gap = start_ + first * width - input_.position();
  if (gap < 0) fail(GPUALGO_INTERNAL, "{}: rows must be read in rising order", input_.name());
  input_.skip(gap, kWhat);

  const bool may_not_fit = layout_.kind == 'u' && width == 8 && as == GPUALGO_INT64;
  if (as == layout_.type() && stride == width && !layout_.big_endian && !may_not_fit) {
    input_.read_exactly(out, count * width, kWhat);
    return;
  }
  const Converter convert = converter(layout_, as);
  std::string stored(static_cast<size_t>(std::min(count, kBatch) * width), '\0');
  for (int64_t done = 0; done < count; done += kBatch) {
    const int64_t batch = std::min(kBatch, count - done);
    input_.read_exactly(stored.data(), batch * width, kWhat);
    for (int64_t i = 0; i < batch && (layout_.big_endian || may_not_fit); ++i) {
      char* const element = stored.data() + i * width;
      if (layout_.big_endian) std::reverse(element, element + width);
      if (may_not_fit && (element[width - 1] & 0x80) != 0) {
        fail(GPUALGO_OVERFLOW, "{}: element {} does not fit a signed 64-bit integer", input_.name(), first + done + i);
      }
    }
    convert(stored.data(), batch, out + done * stride, stride);
  }
}

}  // namespace gpualgo
