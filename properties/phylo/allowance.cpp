// Moves each parameter and Gamma rate by its rounding, and computes the tree again.
#include <ulpgate/properties/phylo/allowance.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/properties/phylo/tree_driver.hpp>

namespace ulpgate::phylo {
namespace {

// Programs take their Gamma rates from the algorithms AS 91 and AS 32, which stop near 5e-7 and 1e-8.
// libpll's rates are within 3e-7 of the exact ones, for shapes from 0.02 to 1000 and up to 32 classes.
constexpr double gamma_rate_error = 1e-6;
constexpr double least_gamma_spread = 1e-5;

double parameter_effect(const ModelLikelihood& lnl_of, const Model& model, double lnl,
                        const Parameter& parameter) {
  double effect = 0;
  for (const double side : {-1, 1}) {
    Model moved = model;
    parameter.set(moved, parameter.get(model) + side * parameter.printed.rounding);
    effect = std::max(effect, std::abs(lnl_of(moved) - lnl));
  }
  return effect;
}

double gamma_spread(const ModelLikelihood& lnl_of, Model model, double lnl) {
  const RateCategories categories(model);
  if (!model.free_rates.empty() || categories.values.size() == 1) return 0;
  model.free_weights = categories.shares;
  model.unit_mean = false;
  double spread = 0;
  for (std::size_t c = 0; c < categories.values.size(); ++c) {
    model.free_rates = categories.values;
    model.free_rates[c] *= 1 + gamma_rate_error;
    spread += std::abs(lnl_of(model) - lnl);
  }
  return std::max(spread, least_gamma_spread);
}

}  // namespace

ModelLikelihood model_likelihood(const Catalog& catalog, Problem problem) {
  return [&catalog, problem = std::move(problem)](const Model& model) mutable {
    problem.model = model;
    const Backend& fastest = *catalog.find_backend(std::string(name_of(best_target())));
    return TreeDriver(catalog, fastest, {Basis::state, Counting::per_rate}, problem).log_likelihood();
  };
}

Allowance rounding_allowance(const Catalog& catalog, const Problem& problem,
                             const std::vector<Parameter>& parameters, double shortest) {
  const ModelLikelihood lnl_of = model_likelihood(catalog, problem);
  const double lnl = lnl_of(problem.model);
  Allowance allowance{.branch_lengths = branch_rounding_effect(problem, shortest),
                      .gamma_rates = gamma_spread(lnl_of, problem.model, lnl)};
  for (const Parameter& parameter : parameters)
    allowance.parameters += parameter_effect(lnl_of, problem.model, lnl, parameter);
  return allowance;
}

}  // namespace ulpgate::phylo
