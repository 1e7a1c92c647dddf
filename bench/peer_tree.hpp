// lnL by a loaded peer library's own traversal, or an empty function if it has none.
// `problem` must outlive the result.
#pragma once

#include <functional>

#include <ulpgate/core/phylogeny.hpp>

namespace ulpgate {

std::function<double()> peer_log_likelihood(const std::string& library, const phylo::Problem& problem);

}  // namespace ulpgate
