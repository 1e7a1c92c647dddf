// Splits a term's name at its number of categories, and reads its lists in braces.
#include <ulpgate/readers/models/terms.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ulpgate::phylo {

Term read_term_name(Scanner& scanner) {
  constexpr std::string_view digits = "0123456789";
  Term term{scanner.word("+{},*")};
  if (term.name.empty()) scanner.fail_to_find("a model's name or a +term");
  const std::string lower = lower_case(term.name);
  const std::size_t number = std::min(lower.find_first_of(digits), lower.size());
  const std::size_t ending = std::min(lower.find_first_not_of(digits, number), lower.size());
  term.stem = lower.substr(0, number);
  // A number too large to read is no valid count either.
  if (number < ending) term.categories = parse_count(lower.substr(number, ending - number)).value_or(0);
  term.ending = lower.substr(ending);
  return term;
}

void read_lists(Scanner& scanner, Term& term) {
  while (scanner.accept('{')) {
    std::vector<Printed>& list = term.lists.emplace_back();
    do {
      const std::string text = scanner.word("/,}");
      const std::optional<Printed> number = parse_printed(text);
      if (!number || number->value < 0)
        scanner.fail(fmt::format("{} in {} is not a number of 0 or more", in_quotes(text), term.name));
      list.push_back(*number);
      term.has_slashes = term.has_slashes || scanner.peek() == '/';
    } while (scanner.accept('/') || scanner.accept(','));
    if (!scanner.accept('}')) scanner.fail_to_find("'}'");
    restore_trailing_zeros(list);
  }
  if (term.lists.size() > (term.stem == "r" ? 2 : 1))
    scanner.fail(term.name + " has too many lists in braces");
}

}  // namespace ulpgate::phylo
