#pragma once

#include <ulpgate/core/phylogeny.hpp>
#include <ulpgate/readers/phylo/constant_states.hpp>

namespace ulpgate::phylo {

/// Gives each tip its sequence, and merges equal columns. Throws InputError on repeated or unmatched taxa.
Problem make_problem(const Alignment& alignment, Tree tree, const Model& model,
                     ConstantRule rule = ConstantRule::exact);

}  // namespace ulpgate::phylo
