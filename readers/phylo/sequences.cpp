// Turns IUPAC letters into bit masks, and words why another letter or a ragged row is refused.
#include <ulpgate/readers/phylo/sequences.hpp>

#include <fmt/format.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {
namespace {

constexpr std::array<char, 256> codes_by_letter = [] {
  constexpr std::string_view by_mask = " ACMGRSVTWYHKDBN";
  std::array<char, 256> codes{};
  for (char mask = 1; mask <= any_state; ++mask)
    codes[by_mask[mask]] = codes[by_mask[mask] - 'A' + 'a'] = mask;
  codes['U'] = codes['u'] = codes['T'];
  codes['X'] = codes['x'] = codes['?'] = codes['-'] = any_state;
  return codes;
}();

}  // namespace

char code_of(char letter, const std::string& file, std::size_t line) {
  const auto byte = static_cast<unsigned char>(letter);
  if (codes_by_letter[byte] != 0) return codes_by_letter[byte];
  if (std::string_view("EFILPQZefilpqz*").find(letter) != std::string_view::npos) {
    throw InputError(file, line,
                     fmt::format("'{}' is not a nucleotide; protein data is not supported", letter));
  }
  if (letter == '.') {
    throw InputError(file, line,
                     "'.' may mean a gap or a match; write '-', or declare MATCHCHAR in a NEXUS file");
  }
  const std::string shown =
      std::isprint(byte) != 0 ? fmt::format("'{}'", letter) : fmt::format("the byte {:#x}", byte);
  throw InputError(file, line, shown + " is not a nucleotide code");
}

void append_codes(std::string_view text, const std::string& file, std::size_t line, Codes& codes) {
  for (const char letter : text) {
    if (letter != ' ' && letter != '\t') codes += code_of(letter, file, line);
  }
}

void require_length(const Alignment& alignment, std::size_t sites, const std::string& authority) {
  for (const Sequence& sequence : alignment.sequences) {
    if (sequence.codes.size() == sites && sites > 0) continue;
    const std::string name = in_quotes(sequence.name);
    throw InputError(alignment.file, sequence.line,
                     sequence.codes.empty() ? name + " has no sites"
                                            : fmt::format("ragged rows: {} has a length of {}, and {} {}",
                                                          name, sequence.codes.size(), authority, sites));
  }
}

}  // namespace ulpgate::phylo
