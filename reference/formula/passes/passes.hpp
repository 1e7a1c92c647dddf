// What is worked out from a checked formula, in the order in which it is done. Every choice that moves a
// bound is made here and left in the Program, where the evaluators, the screen, the probes and the regions
// read it. None of those choices depends on which values the text names.
#pragma once

#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {

/// Makes the steps, gives each node its own, and finds which of them reach an output.
void lower(Program& program);
/// Whether two steps differ only in their positions and other integers, as one intermediate's values do.
bool are_alike(const Program& program, int one, int other);
/// Marks the steps that kernels are known to compute in another way than the one written.
void mark_idioms(Program& program);

/// Finds the limits of the inputs.
void describe_inputs(Program& program);
/// Finds the axes that are reduced, the inputs that index or hold bits, and the outputs that show a choice.
void find_uses(Program& program);
/// Finds whether the formula is elementwise, its Formula::item_size, and the sizes that may repeat.
void find_items(Program& program);
/// Sets Node::rereads.
void find_windows(Program& program);
/// Decides which sums take in the factors and addends around them. It may add nodes after their uses.
void open_sums(Program& program);
/// Sets Node::is_matrix_product and Node::multiplies_operands.
void find_matrix_products(Program& program);
/// Sets Node::parts, and adds their nodes.
void part_sums(Program& program);
/// Decides what is computed once, and which sums are read in runs. That changes no value and no bound.
void schedule(Program& program);

/// See Formula::work.
double estimate_work(const Program& program, Sizes sizes, std::span<const std::vector<std::size_t>> counts);
/// See Formula::flops.
double count_flops(const Program& program, Sizes sizes);

}  // namespace ulpgate::formula
