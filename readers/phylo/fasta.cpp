// Reads a FASTA alignment.
#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {

Alignment read_fasta(const TextFile& file) {
  Alignment alignment{file.name};
  std::vector<Sequence>& sequences = alignment.sequences;
  for (const Line& line : filled_lines(file)) {
    const std::string_view text = trimmed(line.text);
    if (text.starts_with(';')) continue;
    if (text.starts_with('>')) {
      const std::string header(trimmed(text.substr(1)));
      if (header.empty()) throw InputError(file.name, line.number, "a sequence has no name");
      sequences.push_back({header.substr(0, header.find_first_of(blanks)), header, line.number});
    } else if (sequences.empty()) {
      throw InputError(file.name, line.number, "sites come before the first '>' line");
    } else {
      append_codes(text, file.name, line.number, sequences.back().codes);
    }
  }
  if (sequences.empty()) throw InputError(file.name, "holds no sequence");
  require_length(alignment, sequences[0].codes.size(), in_quotes(sequences[0].name) + " has");
  return alignment;
}

}  // namespace ulpgate::phylo
