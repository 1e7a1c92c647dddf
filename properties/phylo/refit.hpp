#pragma once

#include <functional>

#include <ulpgate/readers/models/stated_model.hpp>

namespace ulpgate::phylo {

/// lnL on one alignment and tree.
using ModelLikelihood = std::function<double(const Model&)>;

/// The model at the nearest maximum of lnL over those of its parameters that were estimated.
Model refit(const StatedModel& stated, const ModelLikelihood& lnl_of);

}  // namespace ulpgate::phylo
