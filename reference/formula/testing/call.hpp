// Evaluates a formula on given values in one line, for the tests and speed.cpp.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::formula::testing {

using Values = std::vector<double>;

inline constexpr Rounding in_f32{0x1p-24, {0x1p-24, 0x1p-149}};
inline constexpr Rounding in_f64{0x1p-53, {0x1p-53, 0x1p-1074}};

/// A built-in formula by its name, or else the text itself.
inline Formula formula_of(const std::string& text) {
  for (const Builtin& builtin : builtins()) {
    if (builtin.name == text) return Formula(builtin.text, text);
  }
  return Formula(text);
}

/// An evaluation that owns its inputs.
struct Call {
  Call(const Formula& formula, const std::vector<std::size_t>& sizes, std::vector<Values> inputs,
       const Rounding& rounding = in_f32)
      : values(std::move(inputs)),
        spans(values.begin(), values.end()),
        evaluation(formula, sizes, spans, rounding) {}

  /// One value of the first output, from the lowest of Arb's levels that settles it.
  Value settle(std::size_t offset) {
    Value value = evaluation.at(0, offset, 1);
    for (int level = 2; !value.settled() && level <= top_level; ++level)
      value = evaluation.at(0, offset, level);
    return value;
  }

  /// The first output, from the fast level wherever that settles it.
  std::vector<Value> settled() {
    std::vector<Value> result = evaluation.all(0);
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (!result[i].settled()) result[i] = settle(i);
    }
    return result;
  }

  std::vector<Values> values;
  std::vector<std::span<const double>> spans;
  Evaluation evaluation;
};

/// Of an elementwise formula.
inline Call one_item(const Formula& formula, const Values& item, const Rounding& rounding = in_f32) {
  std::vector<Values> inputs;
  inputs.reserve(item.size());
  for (const double x : item) inputs.push_back({x});
  return {formula, {1}, inputs, rounding};
}

inline Value value_of(const std::string& text, const Values& item, const Rounding& rounding = in_f32) {
  return one_item(formula_of(text), item, rounding).settled()[0];
}

}  // namespace ulpgate::formula::testing
