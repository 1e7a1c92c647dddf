// One statement of `ensure`, as a small formula of its own in which the kernel's outputs are inputs.
#pragma once

#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::formula {

struct Ensured {
  /// What one input of `formula` stands for.
  struct Operand {
    /// Its place in the whole formula's arrays.
    std::size_t array = 0;
    /// It is what the kernel wrote there, and not what it was given.
    bool is_written = false;
    bool is_read = false;
  };

  /// As written, without the keyword.
  std::string text;
  /// For an equation, its first output is the right side less the left. For a condition it is 1 or 0. A
  /// second one is the value to show: the left side, or what is compared. A structure has no formula.
  std::optional<Formula> formula;
  bool is_equation = false;
  std::optional<Structure> structure;
  /// A structure has one.
  std::vector<Operand> operands;

  /// The names of the outputs' indices, unless the statement names its arrays bare.
  std::vector<std::string> indices;
  /// The text of the value to show, and the name of its array if the indices are that array's own.
  std::string shown;
  std::string shown_array;

  /// For each size: whether it only counts problems that stand apart, as a batch's does.
  std::vector<bool> is_independent;
  /// Each value may have the widest bound of its problem.
  bool is_judged_in_norm = false;
  /// Its left side reads no output.
  bool left_is_given = false;
  /// It factors a symmetric matrix, so half of its values say what the others do.
  bool repeats_itself = false;
};

}  // namespace ulpgate::formula
