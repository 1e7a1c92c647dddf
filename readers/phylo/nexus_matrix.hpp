#pragma once

#include <ulpgate/core/phylogeny.hpp>
#include <ulpgate/readers/phylo/nexus_syntax.hpp>

namespace ulpgate::phylo {

/// Reads a MATRIX up to its semicolon, by the settings of DIMENSIONS and FORMAT. Rows may be labelled by
/// their positions in `declared`, and are returned in its order.
Alignment read_nexus_matrix(Scanner& scanner, const Settings& settings, const TaxonLabels& declared);

}  // namespace ulpgate::phylo
