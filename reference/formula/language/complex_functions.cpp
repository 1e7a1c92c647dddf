// One row a function. No form cancels beside the modulus of its result, and every branch cut is that of one
// atan2, which gives it the side that C's Annex G does. The inverse sines and cosines are Kahan's forms.
#include <ulpgate/reference/formula/language/complex_functions.hpp>

#include <cstdlib>
#include <map>

namespace ulpgate::formula {
namespace {

using F = Function;

// A heavier value is kept, since most are read twice.
constexpr std::size_t heaviest_repeated = 24;

struct Real {
  /// The part that a real number lacks, which takes no part in arithmetic.
  bool is_zero() const {
    const Node& own = maker->program.nodes[node];
    return own.op == Op::literal && maker->program.literals[own.target].text == "0";
  }

  Real constant(const char* text) const { return {maker, maker->literal(text)}; }

  Real make(Op op, std::vector<int> operands, Function function = {}) const {
    const int made = maker->add(op, std::move(operands), function);
    Node& own = maker->program.nodes[made];
    own.is_shared = !own.follows_reduction && (op == Op::function || own.weight > heaviest_repeated);
    return {maker, made};
  }

  const NodeMaker* maker;
  int node;
};

Real operator-(Real a) { return a.make(Op::negate, {a.node}); }
Real operator+(Real a, Real b) {
  return a.is_zero() ? b : b.is_zero() ? a : a.make(Op::add, {a.node, b.node});
}
Real operator-(Real a, Real b) {
  return b.is_zero() ? a : a.is_zero() ? -b : a.make(Op::subtract, {a.node, b.node});
}
Real operator*(Real a, Real b) {
  return a.is_zero() ? a : b.is_zero() ? b : a.make(Op::multiply, {a.node, b.node});
}
Real operator/(Real a, Real b) { return a.is_zero() ? a : a.make(Op::divide, {a.node, b.node}); }
Real square(Real a) { return a.is_zero() ? a : a.make(Op::square, {a.node}); }
Real twice(Real a) { return a.constant("2") * a; }
Real half(Real a) { return a.constant("0.5") * a; }
Real call(Function function, Real a) { return a.make(Op::function, {a.node}, function); }
Real if_less(Real a, Real b, Real yes, Real no) {
  return a.make(Op::choose, {a.maker->add(Op::less, {a.node, b.node}, {}), yes.node, no.node});
}

struct Complex {
  Complex with(Real other_x, Real other_y) const { return {other_x, other_y, signs_its_zeros}; }
  Real one() const { return x.constant("1"); }
  Parts parts() const { return {x.node, y.node}; }

  Real x;
  Real y;
  bool signs_its_zeros = false;
};

Complex of(const NodeMaker& maker, Parts z) { return {{&maker, z.re}, {&maker, z.im}, z.signs_its_zeros}; }
Complex times_i(Complex z) { return z.with(-z.y, z.x); }
Complex over_i(Complex z) { return z.with(z.y, -z.x); }
Complex operator*(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
Complex operator/(Complex a, Real b) { return {a.x / b, a.y / b}; }

Complex operator/(Complex a, Complex b) {
  if (b.y.is_zero()) return a / b.x;
  const Complex quotient =
      Complex{a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y} / (square(b.x) + square(b.y));
  for (const Real part : {quotient.x, quotient.y})
    part.maker->program.nodes[part.node].divides_complex = !part.is_zero();
  return quotient;
}

Real modulus(Complex z) { return z.x.make(Op::function, {z.x.node, z.y.node}, F::hypot); }

Real angle(Complex z) {
  const Real result = z.x.make(Op::function, {z.y.node, z.x.node}, F::atan2);
  result.maker->program.nodes[result.node].cut = z.signs_its_zeros ? Cut::by_sign : Cut::either_side;
  return result;
}

Complex polar(Real size, Real turn) { return {size * call(F::cos, turn), size * call(F::sin, turn)}; }

Complex exp(Complex z) {
  return z.x.is_zero() ? Complex{call(F::cos, z.y), call(F::sin, z.y)} : polar(call(F::exp, z.x), z.y);
}

Complex log(Complex z) { return {call(F::log, modulus(z)), angle(z)}; }
Complex sqrt(Complex z) { return polar(call(F::sqrt, modulus(z)), half(angle(z))); }
Complex one_plus(Complex z) { return z.with(z.one() + z.x, z.y); }
Complex one_minus(Complex z) { return z.with(z.one() - z.x, -z.y); }

Complex expm1(Complex z) {
  return {call(F::expm1, z.x) * call(F::cos, z.y) - twice(square(call(F::sin, half(z.y)))),
          call(F::exp, z.x) * call(F::sin, z.y)};
}

Complex log1p(Complex z) {
  const Complex far = log(one_plus(z));
  const Real near = half(call(F::log1p, z.x * (z.x.constant("2") + z.x) + square(z.y)));
  return {if_less(modulus(z), z.x.constant("0.5"), near, far.x), far.y};
}

Complex sinh(Complex z) {
  return {call(F::sinh, z.x) * call(F::cos, z.y), call(F::cosh, z.x) * call(F::sin, z.y)};
}

Complex cosh(Complex z) {
  return {call(F::cosh, z.x) * call(F::cos, z.y), call(F::sinh, z.x) * call(F::sin, z.y)};
}

Complex tanh(Complex z) {
  const Real level = call(F::tanh, z.x);
  const Real height = call(F::cosh, z.x);
  const Real wave = call(F::cos, z.y) / height;
  return Complex{level, wave * (call(F::sin, z.y) / height)} / (square(level) + square(wave));
}

// These angles never lie near their cut.
Real side_angle(Real y, Real x) { return x.make(Op::function, {y.node, x.node}, F::atan2); }

Complex asin(Complex z) {
  const Complex a = sqrt(one_minus(z));
  const Complex b = sqrt(one_plus(z));
  return {side_angle(z.x, a.x * b.x - a.y * b.y), call(F::asinh, a.x * b.y - a.y * b.x)};
}

Complex acos(Complex z) {
  const Complex a = sqrt(one_minus(z));
  const Complex b = sqrt(one_plus(z));
  return {twice(side_angle(a.x, b.x)), call(F::asinh, b.x * a.y - b.y * a.x)};
}

Complex acosh(Complex z) {
  const Complex a = sqrt(z.with(z.x - z.one(), z.y));
  const Complex b = sqrt(one_plus(z));
  return {call(F::asinh, a.x * b.x + a.y * b.y), twice(side_angle(a.y, b.x))};
}

Complex atanh(Complex z) {
  const Real size = z.x.make(Op::abs, {z.x.node});
  const Real ratio = z.x.constant("4") * size / (square(z.one() - size) + square(z.y));
  const Real level = z.x.constant("0.25") * call(F::log1p, ratio);
  return {if_less(z.x, z.x.constant("0"), -level, level), half(angle(one_plus(z)) - angle(one_minus(z)))};
}

const std::map<std::string, Complex (*)(Complex)> rows{
    {"exp", exp},
    {"expm1", expm1},
    {"exp2", [](Complex z) { return polar(call(F::exp2, z.x), z.y * call(F::log, z.x.constant("2"))); }},
    {"log", log},
    {"log1p", log1p},
    {"log2", [](Complex z) { return log(z) / call(F::log, z.x.constant("2")); }},
    {"log10", [](Complex z) { return log(z) / call(F::log, z.x.constant("10")); }},
    {"sqrt", sqrt},
    {"rsqrt", [](Complex z) { return polar(z.one() / call(F::sqrt, modulus(z)), -half(angle(z))); }},
    {"sinh", sinh},
    {"cosh", cosh},
    {"tanh", tanh},
    {"sin", [](Complex z) { return over_i(sinh(times_i(z))); }},
    {"cos", [](Complex z) { return cosh(times_i(z)); }},
    {"tan", [](Complex z) { return over_i(tanh(times_i(z))); }},
    {"asin", asin},
    {"acos", acos},
    {"atan", [](Complex z) { return over_i(atanh(times_i(z))); }},
    {"asinh", [](Complex z) { return times_i(asin(over_i(z))); }},
    {"acosh", acosh},
    {"atanh", atanh}};

Complex whole_power(Complex z, int exponent) {
  if (exponent < 0) return Complex{z.one(), z.x.constant("0")} / whole_power(z, -exponent);
  if (exponent < 2) return exponent == 1 ? z : Complex{z.one(), z.x.constant("0")};
  if (exponent % 2 == 1) return whole_power(z, exponent - 1) * z;
  const Complex root = whole_power(z, exponent / 2);
  return {square(root.x) - square(root.y), twice(root.x * root.y)};
}

}  // namespace

Parts complex_arithmetic(const NodeMaker& maker, Op op, Parts a, Parts b) {
  const Complex left = of(maker, a);
  const Complex right = of(maker, b);
  if (op == Op::add) return {(left.x + right.x).node, (left.y + right.y).node};
  if (op == Op::subtract) return {(left.x - right.x).node, (left.y - right.y).node};
  return (op == Op::multiply ? left * right : left / right).parts();
}

Parts complex_power(const NodeMaker& maker, Parts base, Parts exponent) {
  return exp(of(maker, exponent) * log(of(maker, base))).parts();
}

Parts complex_power(const NodeMaker& maker, Parts base, int whole_exponent) {
  return whole_power(of(maker, base), whole_exponent).parts();
}

Parts from_polar(const NodeMaker& maker, int modulus, int angle) {
  return polar({&maker, modulus}, {&maker, angle}).parts();
}

int modulus_of(const NodeMaker& maker, Parts z) { return modulus(of(maker, z)).node; }
int angle_of(const NodeMaker& maker, Parts z) { return angle(of(maker, z)).node; }
bool has_complex_form(const std::string& function) { return rows.contains(function); }

Parts complex_function(const NodeMaker& maker, const std::string& function, Parts z) {
  return rows.at(function)(of(maker, z)).parts();
}

}  // namespace ulpgate::formula
