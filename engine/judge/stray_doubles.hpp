// A reference at 37 digits is still only as good as a double if one enters it that is no input: M_PI, or what
// std::sin made of an input. No comparison of precisions shows that, since all of them take in the same
// double. So each precision that checks another moves such doubles by a part of their last place, each in its
// own way.
//
// Every double enters through mpfr_set_d or mpfr_set_ld, which the linker's --wrap sends here.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// While one lives, the stray doubles that this thread converts to MPFR are moved. Refers to its arguments.
class StrayDoubles {
 public:
  enum class Moved {
    none,
    /// Those that look rounded: not 0.5, 1e-5 or a whole number.
    long_ones,
    /// Also the others, since cos(1e-10) is 1 in double.
    all
  };

  /// The next `precision` moves each double the other way.
  StrayDoubles(const Operation& operation, Item item, std::size_t precision, Moved moved);
  ~StrayDoubles();
  StrayDoubles(const StrayDoubles&) = delete;
  StrayDoubles& operator=(const StrayDoubles&) = delete;

  /// For the wrappers: by how much to move a value, of a type with this epsilon.
  double shift_of(long double value, double type_epsilon);

  bool has_moved = false;
  bool has_left_short_ones = false;
  /// The double that an MPFR number was last rounded to. That rounding was asked for.
  double last_rounded = 0;

 private:
  bool is_input(double value);

  const Operation& operation_;
  Item item_;
  std::size_t precision_;
  Moved moved_;
  /// Of the item's inputs, sorted. A sign or a power of two costs no digit.
  std::vector<std::uint64_t> fractions_;
};

}  // namespace ulpgate
