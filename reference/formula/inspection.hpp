// Looks at the inner values of any formula on one call. That guides the sweep, and judges nothing.
#pragma once

#include <string>
#include <vector>

#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::formula {

/// The formats that a kernel works in.
struct Room {
  /// Of the compute format: half its epsilon, its smallest normal number and its largest.
  double unit = 0;
  double smallest = 0;
  double largest = 0;
  /// The largest number that `stored` can hold.
  double largest_stored = 0;
};

/// Whether no order of adding or multiplying can overflow or underflow: all that enters or leaves an
/// arithmetic step, and each sum of the terms' sizes, is 0 or stays a factor of 2^32 inside the range.
bool leaves_room(const Formula& formula, Sizes sizes, Inputs inputs, const Room& room);

/// The text of the first step whose bound is most often so wide that 0 would pass for it, or nothing.
std::string first_wide_step(const Formula& formula, Sizes sizes, Inputs inputs, const Rounding& rounding);

/// A comparison of values that depend on the inputs, or the larger or smaller of two such.
struct Comparison {
  int step = 0;
  std::string text;
  /// Places in Formula::inputs().
  std::vector<std::size_t> inputs;
};

std::vector<Comparison> comparisons_of(const Formula& formula);

/// What a comparison had on its left and on its right.
struct Compared {
  double left = 0;
  double right = 0;
  /// left - right, from all their digits.
  double margin = 0;
};

/// Each time that the comparison is made for one value of each output, in order. That value lies `place` of
/// the way through its output, from 0 up to 1.
std::vector<Compared> compared_for(const Formula& formula, const Comparison& comparison, Sizes sizes,
                                   Inputs inputs, double place);

/// Whether `test` holds any time that the comparison is made.
bool is_ever_compared(const Formula& formula, const Comparison& comparison, Sizes sizes, Inputs inputs,
                      bool (*test)(const Compared&));

}  // namespace ulpgate::formula
