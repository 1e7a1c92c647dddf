// Checks each stated number against what a model admits, and remembers it as a parameter.
#include <ulpgate/readers/models/stated_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace ulpgate::phylo {
namespace {

using Kind = Parameter::Kind;

constexpr double least_frequency = 1e-12;
constexpr double least_shape = 0.005;
constexpr double largest_shape = 1e4;
constexpr double most_invariant = 1 - 1e-6;
constexpr std::size_t most_categories = 1000;
constexpr double frequency_sum_tolerance = 0.0100001;

template <class AnyModel>
auto& entry(AnyModel& model, Kind kind, std::size_t place) {
  switch (kind) {
    case Kind::exchangeability: return model.exchangeabilities[place];
    case Kind::frequency: return model.frequencies[place];
    case Kind::free_rate: return model.free_rates[place];
    case Kind::free_weight: return model.free_weights[place];
    case Kind::invariant: return model.invariant;
    case Kind::shape: break;
  }
  return model.alpha;
}

void require(bool condition, const std::string& cause) {
  if (!condition) throw std::domain_error(cause);
}

void require_categories(std::size_t count) {
  require(count >= 1 && count <= most_categories,
          "the number of rate categories must lie between 1 and 1000");
}

std::vector<double> values_of(const std::vector<Printed>& numbers) {
  std::vector<double> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), &Printed::value);
  require(std::ranges::all_of(values, [](double value) { return value >= 0; }), "a parameter is negative");
  return values;
}

}  // namespace

double Parameter::get(const Model& model) const { return entry(model, kind, places[0]); }

void Parameter::set(Model& model, double value) const {
  value = std::max(value, kind == Kind::frequency ? least_frequency : 0);
  if (kind == Kind::shape) value = std::clamp(value, least_shape, largest_shape);
  if (kind == Kind::invariant) value = std::min(value, most_invariant);
  for (const std::size_t place : places) entry(model, kind, place) = value;
}

void StatedModel::set_exchangeabilities(const std::vector<Printed>& rates, std::string_view classes) {
  const std::vector<double> values = values_of(rates);
  require(std::ranges::max(values) > 0, "all substitution rates are 0");
  const std::size_t first = parameters.size();
  for (const Printed& rate : rates) parameters.push_back({Kind::exchangeability, {}, rate});
  for (std::size_t pair = 0; pair < classes.size(); ++pair) {
    model.exchangeabilities[pair] = values[classes[pair] - '0'];
    parameters[first + classes[pair] - '0'].places.push_back(pair);
  }
}

void StatedModel::set_exchangeabilities(const std::vector<Printed>& six) {
  std::vector<Printed> distinct;
  std::string classes;
  for (const Printed& rate : six) {
    const auto place = std::ranges::find(distinct, rate.value, &Printed::value) - distinct.begin();
    if (place == std::ssize(distinct)) distinct.push_back(rate);
    classes += static_cast<char>('0' + place);
  }
  set_exchangeabilities(distinct, classes);
}

void StatedModel::set_frequencies(const std::vector<Printed>& four, bool estimated) {
  model.frequencies = values_of(four);
  const double sum = std::accumulate(model.frequencies.begin(), model.frequencies.end(), 0.0);
  require(std::abs(sum - 1) <= frequency_sum_tolerance,
          fmt::format("the frequencies sum to {:g}, and not to 1", sum));
  require(std::ranges::min(model.frequencies) >= least_frequency, "a frequency of 0 is not supported");
  if (std::abs(sum - 1) > 1e-14)
    notes.push_back(fmt::format("the frequencies sum to {:.12g}, and were divided by that", sum));
  for (std::size_t state = 0; state < four.size(); ++state)
    parameters.push_back({Kind::frequency, {state}, four[state], estimated});
}

void StatedModel::set_gamma(Printed shape, std::size_t categories, bool median) {
  require_categories(categories);
  require(shape.value >= least_shape && shape.value <= largest_shape,
          "the Gamma shape must lie between 0.005 and 10000");
  model.alpha = shape.value;
  model.categories = categories;
  model.median = median;
  parameters.push_back({Kind::shape, {0}, shape});
}

void StatedModel::set_invariant(Printed proportion) {
  require(proportion.value >= 0 && proportion.value <= most_invariant,
          "the proportion of invariant sites must lie between 0 and 0.999999");
  model.invariant = proportion.value;
  parameters.push_back({Kind::invariant, {0}, proportion});
}

void StatedModel::set_free_rates(const std::vector<Printed>& rates, const std::vector<Printed>& weights) {
  require_categories(rates.size());
  model.free_rates = values_of(rates);
  model.free_weights = values_of(weights);
  require(std::isnormal(std::inner_product(model.free_rates.begin(), model.free_rates.end(),
                                           model.free_weights.begin(), 0.0)),
          "the free rates have no positive, finite mean");
  for (std::size_t c = 0; c < rates.size(); ++c) {
    parameters.push_back({Kind::free_rate, {c}, rates[c]});
    parameters.push_back({Kind::free_weight, {c}, weights[c]});
  }
}

void StatedModel::set_free_rates(const std::vector<Printed>& pairs) {
  std::vector<Printed> rates;
  std::vector<Printed> weights;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    weights.push_back(pairs[i]);
    rates.push_back(pairs[i + 1]);
  }
  set_free_rates(rates, weights);
}

}  // namespace ulpgate::phylo
