// A value keeps half of its digits, beside its own size or the output's typical one. That holds unless a few
// roundings of the inputs move it as far, or a comparison in it may go either way.
#include <ulpgate/engine/formula/limits.hpp>

#include <algorithm>
#include <cmath>
#include <complex>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/tolerance.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reference/formula/shape_of_values.hpp>

namespace ulpgate::derived {
namespace {

using Point = std::array<double, formula::limits::arrays>;

constexpr std::size_t gaussian_samples = 127;
// The screen tries the first two. The others fall in step with no period that those do.
constexpr std::array tried_moves{screen::moves_up, screen::moves_down, 5.7721566, -3.3598857};
constexpr double no_rounding = 0x1p-200;

double magnification(const screen::Limit& limit, const Point& point) {
  double factor = 1;
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (limit.least_powers[i] == 0 && limit.most_powers[i] == 0) continue;
    const double size = std::abs(point[i]);
    factor *= std::max(std::pow(size, limit.least_powers[i]), std::pow(size, limit.most_powers[i]));
  }
  return std::isnan(factor) ? HUGE_VAL : factor;
}

double narrowest_unit(const Specification& specification, const Signature& signature) {
  double unit = std::max(unit_of(signature), rounding_of(specification, signature).stored.unit);
  for (const std::vector<ArraySpec>* arrays : {&signature.inputs, &signature.outputs}) {
    for (const ArraySpec& array : *arrays)
      unit = std::max(unit, is_floating(array.element) ? epsilon(array.element) / 2 : 0);
  }
  for (const formula::Step& step : signature.formula.program().steps) {
    if (step.op == formula::Op::stored)
      unit = std::max(unit, formula::Rounding().grid_of_store(step.target).unit);
  }
  return unit;
}

void set_typical_sizes(const FormulaDomain& domain, const Operation& operation,
                       std::vector<screen::Limit>& limits) {
  const Signature& signature = domain.signature;
  Call call = blank_call(operation, with_count(equal_sizes(operation, 1), 1));
  const std::vector<Range> ranges = domain.component_ranges(call);
  std::vector<std::vector<double>> sizes(limits.size());
  Random random(0);
  for (std::size_t sample = 0; sample < gaussian_samples && operation.result_size(call.sizes) > 0; ++sample) {
    for (std::size_t i = 0; i < ranges.size(); ++i)
      signature.fill(Draft(call, 0), i, ranges[i].realistic(random));
    CallValues values(signature, call, {});
    for (std::size_t part = 0; part < limits.size(); ++part) {
      const double size =
          values.known_at({.part = part}).size() / magnification(limits[part], point_at(signature, call, {}));
      // Where most values are 0, as a gate's may be, the others give the size.
      if (std::isnormal(size)) sizes[part].push_back(size);
    }
  }
  for (std::size_t part = 0; part < limits.size(); ++part) {
    std::ranges::sort(sizes[part]);
    limits[part].typical = sizes[part].empty() ? 1 : sizes[part][sizes[part].size() / 2];
  }
}

}  // namespace

Point point_at(const Signature& signature, const Call& call, CallValues::Place place) {
  const Item item(call, place.result);
  const std::size_t position = place.offset / signature.outputs[place.part].parts();
  Point point{};
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const std::span<const double> values = item[ArrayId{i}];
    const std::size_t parts = signature.inputs[i].parts();
    const std::size_t first = values.size() == parts ? 0 : position * parts;
    point[i] = parts == 1 ? values[first] : std::max(std::abs(values[first]), std::abs(values[first + 1]));
  }
  return point;
}

std::vector<screen::Limit> limits_of(const Specification& specification, const FormulaDomain& domain,
                                     const Operation& operation) {
  const Signature& signature = domain.signature;
  std::vector<screen::Limit> limits(signature.outputs.size());
  if (!signature.is_pointwise() || signature.formula.measure() == formula::Measure::ulps) return limits;
  for (std::size_t part = 0; part < limits.size(); ++part) {
    if (!is_floating(signature.outputs[part].element)) continue;
    const formula::ShapeOfValues shape = shape_of_values(signature.formula, signature.output_places[part]);
    limits[part] = {.share = std::sqrt(narrowest_unit(specification, signature)) / default_budget,
                    .lowest = shape.lowest,
                    .highest = shape.highest};
    for (const formula::Factor& factor : shape.factors) {
      limits[part].least_powers[factor.input] = static_cast<float>(factor.least_power);
      limits[part].most_powers[factor.input] = static_cast<float>(factor.most_power);
    }
  }
  set_typical_sizes(domain, operation, limits);
  return limits;
}

double Limiter::bound_of(CallValues::Place place, const formula::Value& value) {
  const screen::Limit& limit = limits_[place.part];
  if (limit.share == 0 || !(value.bound > limit.share * value.size()) || value.is_tied) return value.bound;
  const double typical = limit.typical * magnification(limit, point_at(signature_, call_, place));
  const double most = limit.share * std::max(value.size(), typical);
  if (value.bound <= most || moves_as_far(place, default_budget * most)) return value.bound;
  return std::min(value.bound, most + lost_in_stores(place));
}

// A store that underflows may lose every digit, however the kernel computes.
double Limiter::lost_in_stores(CallValues::Place place) {
  if (std::ranges::count(signature_.formula.program().steps, formula::Op::stored, &formula::Step::op) == 0)
    return 0;
  if (!of_stores_)
    of_stores_.emplace(signature_, call_,
                       formula::Rounding{.unit = no_rounding,
                                         .stored = rounding_.stored,
                                         .overflow = formula::Rounding::Overflow::is_kept_wide,
                                         .stores_keep_digits = true,
                                         .floor_of_inputs = rounding_.floor_of_inputs});
  return of_stores_->known_at(place).bound;
}

bool Limiter::moves_as_far(CallValues::Place place, double distance) {
  const double unit = unit_of(signature_);
  if (!of_inputs_)
    of_inputs_.emplace(signature_, call_,
                       formula::Rounding{.unit = no_rounding, .input_unit = tried_moves[0] * unit});
  if (const formula::Value value = of_inputs_->at(place, 0);
      value.radius < HUGE_VAL && value.bound < distance)
    return false;
  // That bound takes each use of an input as independent, so it may be wide where nothing moves.
  const auto value_if_moved = [&](std::size_t input, double roundings) {
    CallValues& values = moved_
                             .try_emplace({input, roundings}, signature_, call_, formula::Rounding(),
                                          CallValues::Move{input, roundings * unit})
                             .first->second;
    formula::Value value = values.at(place, 0);
    for (int level = 1; !(value.radius <= distance / 16) && level <= formula::top_level; ++level)
      value = values.at(place, level);
    return std::complex(value.radius <= distance / 16 ? value.high : NAN, value.other_part);
  };
  std::vector<std::size_t> inputs = places_below(signature_.formula.components().size());
  std::erase_if(inputs, [&](std::size_t input) { return !is_floating(signature_.input_of(input).element); });
  if (inputs.empty()) return false;
  const std::complex<double> unmoved = value_if_moved(inputs[0], 0);
  return std::ranges::any_of(tried_moves, [&](double roundings) {
    double moved = 0;
    for (const std::size_t input : inputs) moved += std::abs(value_if_moved(input, roundings) - unmoved);
    return !(moved < distance);
  });
}

}  // namespace ulpgate::derived
