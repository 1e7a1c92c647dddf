// Derives an operation's features from its quantities and arrays.
#include <ulpgate/engine/explain/census.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/core/lists.hpp>

namespace ulpgate {
namespace {

using Statistic = double (*)(std::span<const double>);

template <int Sign>
double extreme_of(std::span<const double> values) {
  double extreme = -HUGE_VAL;
  for (const double value : values) extreme = std::fmax(extreme, Sign * value);
  return Sign * extreme;
}

double magnitude_of(std::span<const double> values) {
  return std::max(std::abs(extreme_of<1>(values)), std::abs(extreme_of<-1>(values)));
}

// What a variance that is taken in one pass loses its digits to.
double mean_over_range(std::span<const double> values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  return mean == 0 ? 0 : std::abs(mean) / (extreme_of<1>(values) - extreme_of<-1>(values));
}

double holds_nan(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return std::isnan(value); }) ? 1 : 0;
}

double is_negative_zero(std::span<const double> values) {
  return values[0] == 0 && std::signbit(values[0]) ? 1 : 0;
}

bool is_one_number(const ArraySpec& array) { return array.axes.size() == (array.is_split ? 1 : 0); }

}  // namespace

std::vector<Feature> features_of(const Operation& operation) {
  std::vector<Feature> features;
  const auto add = [&](Feature feature) {
    const auto known = std::ranges::find(features, feature.name, &Feature::name);
    if (known == features.end()) {
      features.push_back(std::move(feature));
    } else {
      known->input = feature.input;
    }
  };
  for (const Quantity& quantity : operation.quantities) add({quantity.name, quantity.of});
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    if (is_one_number(operation[id]))
      add({operation[id].name, [id](Item item) { return item[id][0]; }, Feature::Sort::declared, id});
  }
  for (const Feature& feature : std::vector(features)) {
    if (feature.name.find('|') != std::string::npos) continue;
    add({"|" + feature.name + "|", [of = feature.of](Item item) { return std::abs(of(item)); },
         Feature::Sort::magnitude, feature.input});
  }
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const ArraySpec& array = operation[id];
    const auto add_statistic = [&](const std::string& name, Statistic statistic, Feature::Sort sort) {
      add({name, [id, statistic](Item item) { return statistic(item[id]); }, sort});
    };
    const bool is_number = is_one_number(array);
    if (holds_nan(array.admitted) != 0)
      add_statistic(array.name + (is_number ? " is NaN" : " holds NaN"), holds_nan, Feature::Sort::flag);
    if (is_number && is_floating(array.element))
      add_statistic(array.name + " is -0", is_negative_zero, Feature::Sort::flag);
    if (is_number || (array.scope == Scope::call && !array.is_sized())) continue;
    add_statistic("largest |" + array.name + "|", magnitude_of, Feature::Sort::derived);
    add_statistic("largest " + array.name, extreme_of<1>, Feature::Sort::derived);
    add_statistic("smallest " + array.name, extreme_of<-1>, Feature::Sort::derived);
    if (array.is_sized() && is_floating(array.element))
      add_statistic("|mean| / range of " + array.name, mean_over_range, Feature::Sort::derived);
  }
  return features;
}

std::vector<double> values_of(const std::vector<Feature>& features, Item item) {
  return mapped(features, [&](const Feature& feature) { return feature.of(item); });
}

}  // namespace ulpgate
