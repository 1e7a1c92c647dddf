// Reads a set's members as numbers, ranges with strides and names, or as a vector of bits.
#include <ulpgate/readers/phylo/site_sets.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/readers/phylo/nexus_syntax.hpp>

namespace ulpgate::phylo {
namespace {

constexpr std::string_view range_marks = "-\\/,;";

std::size_t site_number(Scanner& scanner, const std::string& word, std::size_t sites) {
  const std::size_t site = word == "." ? sites : parse_count(word).value_or(0);
  if (site == 0 || site > sites) {
    scanner.fail(fmt::format("expected a site from 1 to {} or a known set of sites, and found {}", sites,
                             word.empty() ? scanner.found() : in_quotes(word)));
  }
  return site;
}

}  // namespace

SiteSet read_site_set(Scanner& scanner, std::size_t sites, const NamedSets& named) {
  SiteSet members(sites);
  while (!scanner.is_at_an_end()) {
    if (scanner.accept(',')) continue;
    const bool is_number =
        scanner.peek() == '.' || std::isdigit(static_cast<unsigned char>(scanner.peek())) != 0;
    const std::string word = scanner.word(is_number ? range_marks : ",;");
    if (const auto set = named.find(nexus_key(word)); set != named.end()) {
      std::transform(members.begin(), members.end(), set->second.begin(), members.begin(), std::logical_or());
    } else if (nexus_key(word) == "all") {
      members.assign(sites, true);
    } else {
      const std::size_t first = site_number(scanner, word, sites);
      const std::size_t last =
          scanner.accept('-') ? site_number(scanner, scanner.word(range_marks), sites) : first;
      const bool has_stride = scanner.accept('\\') || scanner.accept('/');
      const std::size_t stride = has_stride ? site_number(scanner, scanner.word(range_marks), sites) : 1;
      if (last < first) scanner.fail(fmt::format("the range of sites {}-{} runs backwards", first, last));
      for (std::size_t site = first; site <= last; site += stride) members[site - 1] = true;
    }
  }
  return members;
}

SiteSet read_site_vector(Scanner& scanner, std::size_t sites) {
  SiteSet members;
  while (scanner.peek() == '0' || scanner.peek() == '1') members.push_back(scanner.next() == '1');
  if (members.size() != sites || scanner.peek() != ';')
    scanner.fail(fmt::format("a VECTOR needs a 0 or a 1 for each of the {} sites", sites));
  return members;
}

}  // namespace ulpgate::phylo
