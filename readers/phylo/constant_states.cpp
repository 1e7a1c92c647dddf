#include <ulpgate/readers/phylo/constant_states.hpp>

#include <bit>

#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {

char constant_states(const Codes& column, ConstantRule rule) {
  char shared = any_state;
  for (const char code : column) shared &= code;
  if (rule == ConstantRule::exact) return shared;
  // RAxML and RAxML-NG drop a column of gaps, which is the same as giving it a likelihood of 1.
  if (shared == any_state) return rule == ConstantRule::some_taxon ? char{0} : any_state;
  bool counts = std::has_single_bit(static_cast<unsigned char>(shared));
  if (rule == ConstantRule::some_taxon) counts = counts && column.find(shared) != Codes::npos;
  if (rule == ConstantRule::first_taxon)
    counts = counts && column[column.find_first_not_of(any_state)] == shared;
  return counts ? shared : char{0};
}

}  // namespace ulpgate::phylo
