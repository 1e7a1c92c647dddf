// Reads a model string, such as GTR{1,2,1,1,2}+F+G4{0.5}.
#pragma once

#include <ulpgate/readers/models/stated_model.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {

/// Reads IQ-TREE's or RAxML-NG's notation. Every value must be given, or be counted from `alignment`.
/// Throws InputError, with both readings, where the two differ and nothing in the text says whose it is.
StatedModel read_stated_model(const TextFile& file, const Alignment& alignment);

}  // namespace ulpgate::phylo
