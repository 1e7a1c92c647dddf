// A model together with its numbers as they were printed, which bound its rounding.
#pragma once

#include <ulpgate/core/phylogeny.hpp>
#include <ulpgate/readers/printed.hpp>

namespace ulpgate::phylo {

/// One printed number of a model.
struct Parameter {
  enum class Kind { exchangeability, frequency, shape, invariant, free_rate, free_weight };

  double get(const Model& model) const;
  /// Takes the nearest value that a model admits.
  void set(Model& model, double value) const;

  Kind kind = Kind::shape;
  /// Its places in the model's list of that kind. Exchangeabilities may share one number.
  std::vector<std::size_t> places;
  Printed printed;
  /// The program chose it by maximum likelihood.
  bool estimated = true;
};

/// A model as a string or a program's output states it. Each setter throws std::domain_error, with the cause,
/// on values that no model has.
struct StatedModel {
  /// `classes` gives the place in `rates` of AC, AG, AT, CG, CT and GT, as six digits.
  void set_exchangeabilities(const std::vector<Printed>& rates, std::string_view classes);
  /// From all six, of which the equal ones are taken to be one parameter.
  void set_exchangeabilities(const std::vector<Printed>& six);
  void set_frequencies(const std::vector<Printed>& four, bool estimated = true);
  void set_gamma(Printed shape, std::size_t categories, bool median);
  void set_invariant(Printed proportion);
  void set_free_rates(const std::vector<Printed>& rates, const std::vector<Printed>& weights);
  /// From a weight, its rate, the next weight and so on.
  void set_free_rates(const std::vector<Printed>& pairs);

  Model model;
  std::vector<Parameter> parameters;
  /// What the user should know about how it was read.
  std::vector<std::string> notes;
};

}  // namespace ulpgate::phylo
