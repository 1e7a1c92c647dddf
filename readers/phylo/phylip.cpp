// Reads a PHYLIP alignment. Nothing in the file says which of its four layouts it has, so each is tried.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <sstream>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {
namespace {

struct Layout {
  /// A name takes exactly ten columns, and may hold blanks or touch the sites.
  bool strict;
  bool interleaved;
};

class PhylipReader {
 public:
  PhylipReader(const TextFile& file, std::span<const Line> lines, std::size_t taxa, std::size_t sites)
      : file_(file), lines_(lines), taxa_(taxa), sites_(sites) {}

  Alignment read(Layout layout) {
    Alignment alignment{file_.name};
    std::vector<Sequence>& sequences = alignment.sequences;
    for (lines_read_ = 0; lines_read_ < lines_.size(); ++lines_read_) {
      const Line& line = lines_[lines_read_];
      const bool continues = layout.interleaved
                                 ? lines_read_ >= taxa_
                                 : !sequences.empty() && sequences.back().codes.size() < sites_;
      if (continues) {
        Sequence& sequence = layout.interleaved ? sequences[lines_read_ % taxa_] : sequences.back();
        append_codes(line.text, file_.name, line.number, sequence.codes);
        continue;
      }
      if (sequences.size() == taxa_)
        fail(line.number, fmt::format("the header says {} taxa, and more follow", taxa_));
      const std::string_view text = layout.strict ? line.text : trimmed(line.text);
      const std::string_view name = text.substr(0, layout.strict ? 10 : text.find_first_of(blanks));
      sequences.push_back({.name = std::string(trimmed(name)), .line = line.number});
      append_codes(text.substr(name.size()), file_.name, line.number, sequences.back().codes);
    }
    require_length(alignment, sites_, "the header says");
    if (sequences.size() < taxa_) {
      fail(lines_.back().number,
           fmt::format("the header says {} taxa, and the file ends after {}", taxa_, sequences.size()));
    }
    return alignment;
  }

  std::size_t lines_read() const { return lines_read_; }

 private:
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw InputError(file_.name, line, cause);
  }

  const TextFile& file_;
  std::span<const Line> lines_;
  std::size_t taxa_;
  std::size_t sites_;
  std::size_t lines_read_ = 0;
};

}  // namespace

Alignment read_phylip(const TextFile& file) {
  const std::vector<Line> lines = filled_lines(file);
  std::string taxa_text;
  std::string sites_text;
  std::string flag;
  std::istringstream(std::string(lines[0].text)) >> taxa_text >> sites_text >> flag;
  const std::size_t taxa = parse_count(taxa_text).value_or(0);
  const std::size_t sites = parse_count(sites_text).value_or(0);
  if (taxa == 0 || sites == 0 || lines.size() < 2) {
    throw InputError(file.name, lines[0].number,
                     "PHYLIP needs the numbers of taxa and sites here, and then the sequences");
  }

  PhylipReader reader(file, std::span(lines).subspan(1), taxa, sites);
  std::optional<Alignment> alignment;
  std::optional<std::pair<std::size_t, std::string>> furthest_failure;
  for (const Layout layout :
       {Layout{false, true}, Layout{false, false}, Layout{true, true}, Layout{true, false}}) {
    if (lower_case(flag) == (layout.interleaved ? "s" : "i")) continue;
    Alignment reading;
    try {
      reading = reader.read(layout);
    } catch (const InputError& error) {
      if (!furthest_failure || reader.lines_read() > furthest_failure->first) {
        furthest_failure = {reader.lines_read(), error.what()};
      }
      continue;
    }
    if (!alignment) {
      alignment = std::move(reading);
    } else if (!std::ranges::equal(alignment->sequences, reading.sequences, {}, &Sequence::codes,
                                   &Sequence::codes)) {
      throw InputError(file.name, lines[0].number,
                       "reads differently as interleaved and as sequential PHYLIP; add I or S to this line");
    }
  }
  if (!alignment) throw InputError(furthest_failure.value().second);
  return *alignment;
}

}  // namespace ulpgate::phylo
