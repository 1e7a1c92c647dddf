// Finds where a trait ends, between a place that has it and one that lacks it.
#pragma once

#include <numeric>
#include <optional>

#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {

/// Either place may be the greater.
template <class Place>
struct Bracket {
  Place inside{};
  Place outside{};
};

/// Halves the bracket until `middle_of` gives one of its ends, or `is_inside` gives no answer.
template <class Place, class Test, class Middle>
Bracket<Place> bisect(Place inside, Place outside, Test is_inside, Middle middle_of) {
  while (true) {
    const Place middle = middle_of(inside, outside);
    if (middle == inside || middle == outside) break;
    const std::optional<bool> answer = is_inside(middle);
    if (!answer) break;
    (*answer ? inside : outside) = middle;
  }
  return {inside, outside};
}

/// For whole numbers, which end as neighbours.
template <class Place, class Test>
Bracket<Place> bisect(Place inside, Place outside, Test is_inside) {
  return bisect(inside, outside, is_inside, [](Place a, Place b) { return std::midpoint(a, b); });
}

/// A `middle_of` that halves the count of an element's values between the ends, and so finds the last bit.
inline auto halfway_in(Element element) {
  return [element](double a, double b) {
    return from_ordinal(element, std::midpoint(to_ordinal(element, a), to_ordinal(element, b)));
  };
}

}  // namespace ulpgate
