// The region of a formula that ranks its inputs.
#pragma once

#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// After the patterns' regions: realistic rows whose leaders lie side by side, or a power of two apart.
void add_rank_region(const SharedDomain& domain, Operation& operation);

}  // namespace ulpgate::derived
