// Complex arithmetic and functions, written out in real operations. Values, bounds, plain runs and cut-offs
// then all come from those.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {

/// The nodes of a complex value.
struct Parts {
  int re = 0;
  int im = 0;
  /// No complex arithmetic went into it, so on a branch cut its zero has the same sign in every kernel.
  bool signs_its_zeros = false;
};

/// Makes the nodes of one expression in the text.
struct NodeMaker {
  Program& program;
  std::function<int(Op, std::vector<int> operands, Function)> add;
  std::function<int(const std::string&)> literal;
};

/// `op` adds, subtracts, multiplies or divides.
Parts complex_arithmetic(const NodeMaker& maker, Op op, Parts a, Parts b);
Parts complex_power(const NodeMaker& maker, Parts base, Parts exponent);
Parts complex_power(const NodeMaker& maker, Parts base, int whole_exponent);
Parts from_polar(const NodeMaker& maker, int modulus, int angle);
int modulus_of(const NodeMaker& maker, Parts z);
int angle_of(const NodeMaker& maker, Parts z);

/// Whether a function of one argument has a complex form.
bool has_complex_form(const std::string& function);
Parts complex_function(const NodeMaker& maker, const std::string& function, Parts z);

}  // namespace ulpgate::formula
