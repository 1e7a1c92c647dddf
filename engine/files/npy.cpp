// Parses a .npy header by hand, and checks its shape against the file's size before any data is read.
#include <ulpgate/engine/files/npy.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/multiples.hpp>
#include <ulpgate/reports/record/files.hpp>

namespace ulpgate {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
// The version's two bytes follow the magic, and then the header's length: two bytes in version 1, else four.
constexpr std::size_t length_offset = magic.size() + 2;
constexpr std::size_t short_preamble = length_offset + 2;
constexpr std::size_t long_preamble = length_offset + 4;
constexpr std::size_t most_header_bytes = 65'535;
constexpr std::size_t most_dimensions = 64;
constexpr std::size_t data_alignment = 64;

// As NumPy and ml_dtypes write them. Of the narrow types NumPy knows only f16, and saves the others' bytes.
std::string type_code(Element element) {
  const NumberType& type = type_of(element);
  const bool is_opaque = is_narrow(element) && element != Element::f16;
  return fmt::format("{}{}", is_opaque ? 'V' : type.floating ? 'f' : type.lowest < 0 ? 'i' : 'u', type.bytes);
}

// Opaque bytes are taken for what the caller expects, if that is as wide. ml_dtypes calls e5m2 a float of one
// byte, although NumPy cannot read that back.
std::optional<Element> element_with_code(const std::string& code, std::optional<Element> expected) {
  if (expected && type_code(*expected) == code) return expected;
  if (code == "f1") return Element::e5m2;
  for (std::size_t i = 0; i < number_types.size(); ++i) {
    if (type_code(static_cast<Element>(i)) == code) return static_cast<Element>(i);
  }
  return {};
}

// The header is a Python dictionary of three known keys.
class Header {
 public:
  Header(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  std::string_view after(const std::string& key) const {
    const std::size_t colon = text_.find(':', std::min(text_.find(key), text_.size()));
    const std::size_t start = text_.find_first_not_of(": ", std::min(colon, text_.size()));
    if (start == std::string_view::npos) throw InputError(file_, "the .npy header has no '" + key + "'");
    return text_.substr(start);
  }

  std::string_view descr() const {
    const std::string_view rest = after("descr");
    if (rest[0] != '\'' && rest[0] != '"')
      throw InputError(file_, "holds a structured array, and a plain one is needed");
    return rest.substr(1, rest.find(rest[0], 1) - 1);
  }

  std::vector<std::size_t> shape() const {
    std::string_view rest = after("shape");
    std::vector<std::size_t> extents;
    while (true) {
      rest.remove_prefix(std::min(rest.find_first_not_of("(, L"), rest.size()));
      if (rest.starts_with(')')) return extents;
      const auto [end, error] =
          std::from_chars(rest.data(), rest.data() + rest.size(), extents.emplace_back());
      if (error != std::errc() || extents.size() > most_dimensions)
        throw InputError(file_, "the .npy header has a damaged shape");
      rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    }
  }

 private:
  std::string_view text_;
  const std::string& file_;
};

std::vector<double> to_c_order(const std::vector<double>& values, const std::vector<std::size_t>& shape,
                               std::size_t parts) {
  std::vector<double> ordered(values.size());
  for (std::size_t at = 0; at < values.size() / parts; ++at) {
    std::size_t rest = at;
    std::size_t place = 0;
    for (const std::size_t extent : shape) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    std::copy_n(&values[at * parts], parts, &ordered[place * parts]);
  }
  return ordered;
}

// What a header says of the data after it.
struct Contents {
  std::string type;
  std::vector<std::size_t> shape;
  /// Empty for a type that no operation has.
  std::optional<Element> element;
  /// 2 for a complex type.
  std::size_t parts = 1;
  bool big_endian = false;
  bool fortran_order = false;
  std::size_t data_offset = 0;
};

// `bytes` need only reach to the end of the header.
Contents contents_of(std::string_view bytes, std::size_t file_size, const std::string& file,
                     std::optional<Element> expected) {
  if (bytes.starts_with("PK")) throw InputError(file, "is an .npz archive; save each array with numpy.save");
  if (!bytes.starts_with(magic) || bytes.size() < long_preamble) throw InputError(file, "is not a .npy file");
  const int version = static_cast<unsigned char>(bytes[magic.size()]);
  if (version < 1 || version > 3)
    throw InputError(file, fmt::format("has .npy version {}, and 1 to 3 are known", version));
  const std::size_t start = version == 1 ? short_preamble : long_preamble;
  std::size_t length = 0;
  std::memcpy(&length, &bytes[length_offset], start - length_offset);
  if (length > most_header_bytes)
    throw InputError(file, fmt::format("has a header past the limit of {} bytes", most_header_bytes));
  if (length > bytes.size() - start) throw InputError(file, "is cut short within its header");
  const Header header(bytes.substr(start, length), file);

  std::string code(header.descr());
  Contents contents{.type = "'" + code + "'",
                    .shape = header.shape(),
                    .big_endian = code.starts_with('>'),
                    .data_offset = start + length};
  code.erase(0, code.find_first_not_of("<>|="));
  contents.parts = code == "c8" || code == "c16" ? 2 : 1;
  if (contents.parts == 2) code = code == "c8" ? "f4" : "f8";
  contents.element = element_with_code(code, expected);
  if (!contents.element) return contents;

  contents.type = numpy_type(*contents.element);
  contents.fortran_order = header.after("fortran_order").starts_with("True");
  // In floating point, so that a huge shape cannot wrap around.
  auto needed = static_cast<double>(contents.parts * size_of(*contents.element));
  for (const std::size_t extent : contents.shape) needed *= static_cast<double>(extent);
  if (const std::size_t held = file_size - contents.data_offset; needed != static_cast<double>(held)) {
    throw InputError(file, fmt::format("has {} bytes of data, and its shape {} needs {:.0f}", held,
                                       shape_text(contents.shape), needed));
  }
  return contents;
}

Contents read_contents(const std::filesystem::path& file, std::optional<Element> expected) {
  const std::string start = read_start(file, long_preamble + most_header_bytes);
  return contents_of(start, std::filesystem::file_size(file), file, expected);
}

}  // namespace

std::string numpy_type(Element element) { return std::string(type_of(element).numpy_name); }

std::string shape_text(const std::vector<std::size_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

NpyArray parse_npy(const std::string& bytes, const std::string& file, std::optional<Element> expected) {
  const Contents contents = contents_of(bytes, bytes.size(), file, expected);
  NpyArray array{contents.type, contents.shape};
  // The caller says which type it needs.
  if (!contents.element) return array;

  const std::size_t size = size_of(*contents.element);
  std::string data = bytes.substr(contents.data_offset);
  for (std::size_t at = 0; contents.big_endian && at < data.size(); at += size)
    std::reverse(&data[at], &data[at + size]);
  array.values.resize(data.size() / size);
  load_elements(*contents.element, data.data(), array.values);
  if (is_wide_integer(*contents.element)) {
    array.remainders.resize(array.values.size());
    load_remainders(*contents.element, data.data(), array.remainders);
  }
  for (std::vector<double>* values : {&array.values, &array.remainders}) {
    if (contents.fortran_order) *values = to_c_order(*values, array.shape, contents.parts);
  }
  if (contents.parts == 2) array.shape.push_back(2);
  return array;
}

NpyArray read_npy(const std::filesystem::path& file, std::optional<Element> expected) {
  const Contents contents = read_contents(file, expected);
  if (!contents.element) return {contents.type, contents.shape};
  return parse_npy(read_file(file, size_limit::array), file, expected);
}

std::string read_npy_type(const std::filesystem::path& file, std::optional<Element> expected) {
  return read_contents(file, expected).type;
}

std::string format_npy(Element element, const std::vector<std::size_t>& shape, std::span<const double> values,
                       std::span<const double> remainders, bool is_complex) {
  // NumPy has no complex type of narrow parts.
  is_complex &= !is_narrow(element);
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   size_of(element) == 1 ? '|' : '<',
                                   is_complex ? fmt::format("c{}", 2 * size_of(element)) : type_code(element),
                                   shape_text({shape.begin(), shape.end() - (is_complex ? 1 : 0)}));
  const std::size_t unpadded = short_preamble + header.size() + sizeof '\n';
  header.append(round_up(unpadded, data_alignment) - unpadded, ' ');
  header += '\n';
  std::string bytes =
      std::string(magic) +
      std::string{1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)} +
      header;
  const std::size_t start = bytes.size();
  bytes.resize(start + values.size() * size_of(element));
  store_elements(element, values, &bytes[start]);
  store_remainders(remainders, &bytes[start]);
  return bytes;
}

}  // namespace ulpgate
