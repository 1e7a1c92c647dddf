// Cuts the Gamma distribution into classes in long double, and scales rates and shares to the model.
#include <ulpgate/readers/models/rate_categories.hpp>

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/core/multiples.hpp>

namespace ulpgate::phylo {
namespace {

// The extra bits keep each rounded rate accurate where it is a small difference.
using Extended = long double;
using Values = std::vector<Extended>;

constexpr std::size_t group_size = std::tuple_size_v<RateCategories::Group>;

Extended sum_of(const Values& values) { return std::accumulate(values.begin(), values.end(), Extended{0}); }

Values gamma_means(Extended alpha, std::size_t classes) {
  Values means(classes, 1);
  for (std::size_t c = 1; c < classes; ++c)
    means[c - 1] = boost::math::gamma_p(alpha + 1, boost::math::gamma_p_inv(alpha, Extended(c) / classes));
  std::adjacent_difference(means.begin(), means.end(), means.begin());
  for (Extended& mean : means) mean *= classes;
  return means;
}

Values gamma_medians(Extended alpha, std::size_t classes) {
  Values medians(classes);
  for (std::size_t c = 0; c < classes; ++c)
    medians[c] = boost::math::gamma_p_inv(alpha, (c + 0.5L) / classes);
  const Extended mean = sum_of(medians) / classes;
  for (Extended& median : medians) median /= mean;
  return medians;
}

}  // namespace

RateCategories::RateCategories(const Model& model) : invariant(model.invariant) {
  Values speeds(model.free_rates.begin(), model.free_rates.end());
  Values weights(model.free_weights.begin(), model.free_weights.end());
  Extended mean = 1;
  if (speeds.empty()) {
    speeds = std::isinf(model.alpha) ? Values{1}
             : model.median          ? gamma_medians(model.alpha, model.categories)
                                     : gamma_means(model.alpha, model.categories);
    weights.assign(speeds.size(), 1);
  } else {
    mean = std::inner_product(speeds.begin(), speeds.end(), weights.begin(), Extended{0}) / sum_of(weights);
  }
  const Extended variable = 1 - Extended{invariant};
  const Extended total = sum_of(weights);
  for (std::size_t c = 0; c < speeds.size(); ++c) {
    values.push_back(static_cast<double>(model.unit_mean ? speeds[c] / (mean * variable) : speeds[c]));
    shares.push_back(static_cast<double>(weights[c] / total * variable));
  }
}

std::size_t RateCategories::groups() const { return blocks_for(values.size(), group_size); }

RateCategories::Group RateCategories::group(std::size_t index) const {
  Group four{};
  for (std::size_t c = 0; c < group_size; ++c)
    four[c] = values[std::min(index * group_size + c, values.size() - 1)];
  return four;
}

RateCategories::Group RateCategories::shares_of(std::size_t index) const {
  Group part{};
  for (std::size_t c = 0; c < group_size && index * group_size + c < shares.size(); ++c)
    part[c] = shares[index * group_size + c];
  return part;
}

bool RateCategories::fits_root_kernel() const {
  return invariant == 0 && (shares.size() == 1 || shares == std::vector(group_size, 1.0 / group_size));
}

}  // namespace ulpgate::phylo
