// Joins an alignment, a tree and a model into one likelihood problem.
#pragma once

#include <ulpgate/core/phylogeny.hpp>

namespace ulpgate::phylo {

/// Which columns a program lets be invariant sites. They agree on those without gaps and ambiguous codes.
enum class ConstantRule {
  /// In every state that all of its codes admit, which is the likelihood at rate 0. IQ-TREE does this.
  exact,
  /// Only if that is a single state, as in RAxML-NG.
  single_state,
  /// Only if some taxon has just that state, as in PhyML.
  some_taxon,
  /// Only if the first taxon without a gap has just that state, as in RAxML.
  first_taxon
};

/// The states in which the column, in the alignment's order, could be an invariant site.
char constant_states(const Codes& column, ConstantRule rule);

/// Gives each tip its sequence, and merges equal columns. Throws InputError on repeated or unmatched taxa.
Problem make_problem(const Alignment& alignment, Tree tree, const Model& model,
                     ConstantRule rule = ConstantRule::exact);

}  // namespace ulpgate::phylo
