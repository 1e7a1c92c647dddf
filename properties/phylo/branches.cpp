// Draws typical and skewed models, with branches from no length to saturation.
#include <ulpgate/properties/phylo/branches.hpp>

#include <bit>

#include <ulpgate/properties/common/values.hpp>

namespace ulpgate::phylo {

Model typical_model(Random& random) {
  Model model;
  for (double& rate : model.exchangeabilities) rate = random.logarithmic(0.5, 8);
  random.fill_uniform(model.frequencies, 0.15, 0.35);
  model.alpha = random.logarithmic(0.3, 3);
  return model;
}

Model skewed_model(Random& random) {
  Model model;
  for (double& rate : model.exchangeabilities) rate = random.logarithmic(0.03, 30);
  for (double& frequency : model.frequencies) frequency = random.logarithmic(1e-4, 1);
  model.alpha = random.logarithmic(0.02, 100);
  return model;
}

Matrix4 simplest_eigenvectors(double factor) {
  Matrix4 u{};
  for (std::size_t at = 0; at < u.size(); ++at)
    u[at] = std::popcount(at / states & at % states) % 2 == 0 ? factor : -factor;
  return u;
}

void add_branch_regions(Operation& operation, const BranchArrays& arrays) {
  const auto add = [&](const char* name, Model (*model)(Random&), double shortest, double longest,
                       const Predicate& contains) {
    const auto generate = [=, write = arrays.write](Random& random, Draft item) {
      const Eigensystem system(model(random));
      const auto length = [&] { return longest == 0 ? 0 : random.logarithmic(shortest, longest); };
      const double t = length();
      write(system, t, random.chance(0.75) ? length() : random.logarithmic(1e-3, 1), item);
    };
    operation.regions.push_back({name, generate, contains, Scope::call});
  };
  const auto changes_by = [change = arrays.change](double least, double most) {
    return [=](Item item) { return least <= change(item) && change(item) <= most; };
  };
  add("typical branches", typical_model, 1e-3, 1, changes_by(1e-4, 0.74));
  add("short branches", typical_model, 1e-16, 1e-4, changes_by(-1e-15, 1e-3));
  add("zero-length branches", typical_model, 0, 0, changes_by(-1e-15, 1e-15));
  add("long branches", typical_model, 1, 100, changes_by(0.6, 0.76));
  add("skewed models", skewed_model, 1e-4, 100,
      [array = arrays.spread_by_skew](Item item) { return spread(item[array]) > 30; });
}

}  // namespace ulpgate::phylo
