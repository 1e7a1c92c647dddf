// What the judge wants of a kernel, given an exact value and its bound.
#pragma once

#include <ulpgate/engine/declare/measures.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate {

inline constexpr double default_budget = 4;
inline constexpr std::array not_finite{HUGE_VAL, -HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};

/// The error that costs nothing, unless a formula states its own.
double default_floor(Element compute);

inline Wanted must_match(double value) { return {.high = value, .scale = 1, .has_absolute_scale = true}; }

struct WantedStyle {
  bool in_ulps = false;
  bool signs_zeros = false;
};

Wanted wanted_of(const formula::Value& value, Element element, double allowance, WantedStyle style);

}  // namespace ulpgate
