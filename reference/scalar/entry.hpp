// How the gate calls a compiled reference. Both sides are compiled with this header, so it includes nothing
// else of ours.
#pragma once

namespace ulpgate::scalar {

class Machine;
struct Real;

/// One argument, or the result. Integers are held as numbers too.
struct Slot {
  Real* data = nullptr;
  unsigned long count = 0;
  /// The numbers in one entry of its first axis.
  unsigned long row = 0;
};

struct Parameter {
  /// In one element, as 3 in a struct of three. 0 for void, and for a type that holds anything else.
  unsigned long numbers = 0;
  bool is_integer = false;
  bool is_complex = false;
  /// It takes any count of elements.
  bool is_array = false;
  bool is_written = false;
  /// It knows that count.
  bool is_container = false;
};

enum class Returned { normally, by_exception, with_another_length };

struct Entry {
  Machine** machine = nullptr;
  /// The result comes last.
  const Parameter* parameters = nullptr;
  Returned (*call)(const Slot*) = nullptr;
  /// Runs the constructors of its static variables.
  void (*initialize)() = nullptr;
  /// For each call of a comparison: the address after it, the number of its token, and whether it rounds to a
  /// whole number. A zero ends them.
  const long* comparisons = nullptr;
};

}  // namespace ulpgate::scalar
