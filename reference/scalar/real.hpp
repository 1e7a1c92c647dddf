// The number that a scalar reference computes with, in place of float and double. It only hands each step to
// a Machine, so one quick build serves every kind of run. A user's source is compiled with this header too,
// so it includes nothing of ours.
#pragma once

#include <cstdlib>
#include <limits>
#include <type_traits>

// NOLINTBEGIN(google-explicit-constructor): it stands for a built-in type

// clang-format off
#define ULPGATE_FUNCTIONS_OF_ONE(X)                                                                        \
  X(sqrt) X(cbrt) X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan)   \
  X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(tgamma)      \
  X(lgamma) X(j0) X(j1) X(y0) X(y1) X(logb)
#define ULPGATE_ROUNDINGS(X) X(floor) X(ceil) X(trunc) X(round) X(rint)
#define ULPGATE_UNARY_FUNCTIONS(X) ULPGATE_FUNCTIONS_OF_ONE(X) ULPGATE_ROUNDINGS(X)
#define ULPGATE_FUNCTIONS_OF_TWO(X) X(copysign) X(pow) X(atan2) X(hypot)
#define ULPGATE_BINARY_FUNCTIONS(X) X(fmod) X(remainder) ULPGATE_FUNCTIONS_OF_TWO(X)
/// These are made of other steps.
#define ULPGATE_OTHER_FUNCTIONS(X)                                                                         \
  X(fabs) X(fmax) X(fmin) X(fdim) X(fma) X(nearbyint) X(lround) X(lrint) X(llround) X(llrint) X(ilogb)     \
  X(ldexp) X(scalbn) X(frexp) X(modf) X(sincos) X(isnan) X(isinf) X(isfinite) X(isnormal) X(signbit)
// clang-format on

namespace ulpgate::scalar {

enum class Step : unsigned char {
  add,
  subtract,
  multiply,
  divide,
  negate,
  abs,
#define ULPGATE_NAME(name) name,
  ULPGATE_UNARY_FUNCTIONS(ULPGATE_NAME) ULPGATE_BINARY_FUNCTIONS(ULPGATE_NAME)
#undef ULPGATE_NAME
};

/// `cut` and `rounded` only tell of a rounding to a whole number, which steps at whole numbers or at halves.
enum class Relation : unsigned char {
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  max,
  min,
  cut,
  rounded
};

/// Where a comparison stands: a file and a line, or in a compiled source, no file and a place in its code.
struct Site {
  const char* file;
  long at;
};

struct Real;

class Machine {
 public:
  virtual ~Machine() = default;
  /// A step of one argument gets it twice. `result` is neither.
  virtual void compute(Step step, const Real& a, const Real& b, Real& result) = 0;
  /// `max` and `min` ask whether that is `a`.
  virtual bool compare(Relation relation, const Real& a, const Real& b, Site site) = 0;
};

#ifdef ULPGATE_COMPILED_SOURCE
// Each thread has a copy of the whole library.
inline Machine* machine = nullptr;
inline constexpr bool converts_to_integers_unasked = true;
// The build finds each call of such a function by this tag in the assembly, and so knows those that never
// run.
#define ULPGATE_BRANCH [[gnu::noinline, gnu::abi_tag("ulpgate_turn")]]
#define ULPGATE_CALLER \
  Site { nullptr, static_cast<char*>(__builtin_return_address(0)) - reinterpret_cast<char*>(&machine) }
#else
inline thread_local Machine* machine = nullptr;
inline constexpr bool converts_to_integers_unasked = false;
#define ULPGATE_BRANCH
#define ULPGATE_CALLER \
  Site {}
#endif

template <class T>
concept BuiltIn = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class A, class B>
concept Operands = (std::is_same_v<A, Real> && (std::is_same_v<B, Real> || BuiltIn<B>)) ||
                   (BuiltIn<A> && std::is_same_v<B, Real>);

/// It may be copied as bytes, and bytes of zero are 0, so that malloc, memcpy and memset work as before.
struct Real {
  enum class Kind : unsigned long { constant, input, unwritten, tracked };
  static constexpr unsigned state_bytes = 304;

  Real() = default;
  Real(const Real&) = default;
  Real& operator=(const Real&) & = default;

  template <BuiltIn T>
  [[gnu::always_inline]] constexpr Real(T number)
      : nearest(static_cast<double>(number)), rest(0), key(0), kind(Kind::constant) {
    if constexpr (sizeof(T) >= sizeof(double) && !std::is_same_v<T, double>) {
      if (__builtin_isfinite(nearest)) rest = static_cast<double>(static_cast<long double>(number) - nearest);
    }
    if (std::is_constant_evaluated()) {
      for (unsigned char& byte : state) byte = 0;
    }
  }

  explicit Real(const char* decimal) : Real(std::strtold(decimal, nullptr)) {}

  template <class T>
  requires std::is_integral_v<T> ULPGATE_BRANCH explicit(!converts_to_integers_unasked) constexpr operator T()
      const {
    if (std::is_constant_evaluated()) return static_cast<T>(nearest);
    if constexpr (std::is_same_v<T, bool>) {
      return machine->compare(Relation::not_equal, *this, Real(0), ULPGATE_CALLER);
    } else {
      return static_cast<T>(made_whole(Step::trunc, ULPGATE_CALLER).nearest);
    }
  }

  Real made_whole(Step step, Site site) const {
    Real whole;
    machine->compute(step, *this, *this, whole);
    machine->compare(step == Step::round || step == Step::rint ? Relation::rounded : Relation::cut, *this,
                     whole, site);
    return whole;
  }

#ifndef ULPGATE_COMPILED_SOURCE
  template <class T>
  requires std::is_floating_point_v<T>
  explicit operator T() const { return static_cast<T>(nearest); }
#endif

  double nearest;
  /// What that lacks of a constant or an input.
  double rest;
  /// Tells one input from another, or names the run that has tracked it.
  unsigned long key;
  Kind kind;
  /// A Machine's own.
  alignas(double) unsigned char state[state_bytes];
};

[[gnu::always_inline]] inline Real computed(Step step, const Real& a, const Real& b) {
  Real result;
  machine->compute(step, a, b, result);
  return result;
}

// What must be a constant expression is folded in double, and so is known only to a rounding.
#define ULPGATE_ARITHMETIC(symbol, step)                                             \
  template <class A, class B>                                                        \
  requires Operands<A, B>                                                            \
  [[gnu::always_inline]] constexpr Real operator symbol(const A& a, const B& b) {    \
    if (std::is_constant_evaluated()) return Real(a).nearest symbol Real(b).nearest; \
    return computed(Step::step, a, b);                                               \
  }                                                                                  \
  template <class A, class B>                                                        \
  requires Operands<A, B>                                                            \
  [[gnu::always_inline]] constexpr A& operator symbol##=(A& a, const B& b) {         \
    return a = static_cast<A>(a symbol b);                                           \
  }
ULPGATE_ARITHMETIC(+, add)
ULPGATE_ARITHMETIC(-, subtract)
ULPGATE_ARITHMETIC(*, multiply)
ULPGATE_ARITHMETIC(/, divide)
#undef ULPGATE_ARITHMETIC

constexpr Real operator+(const Real& a) { return a; }
constexpr Real operator-(const Real& a) {
  return std::is_constant_evaluated() ? Real(-a.nearest) : computed(Step::negate, a, a);
}
inline Real& operator++(Real& a) { return a += 1; }
inline Real& operator--(Real& a) { return a -= 1; }
inline Real operator++(Real& a, int) {
  const Real before = a;
  return ++a, before;
}
inline Real operator--(Real& a, int) {
  const Real before = a;
  return --a, before;
}

#ifdef ULPGATE_COMPILED_SOURCE
#define ULPGATE_TURN(Result, name, relation, folded, answer)                                    \
  template <class A, class B>                                                                   \
  requires Operands<A, B> ULPGATE_BRANCH constexpr Result name(const A& left, const B& right) { \
    const Real& a = left;                                                                       \
    const Real& b = right;                                                                      \
    const bool holds = std::is_constant_evaluated()                                             \
                           ? a.nearest folded b.nearest                                         \
                           : machine->compare(Relation::relation, a, b, ULPGATE_CALLER);        \
    return answer;                                                                              \
  }
#else
/// An operand that knows the line on which it is compared.
struct Compared {
  template <class T>
  requires Operands<T, Real> Compared(const T& operand, const char* file = __builtin_FILE(),
                                      long line = __builtin_LINE())
      : number(operand), site{file, line} {}

  Real number;
  Site site;
};

#define ULPGATE_TURN(Result, name, relation, folded, answer)                  \
  inline Result name(const Compared& left, const Compared& right) {           \
    const Real& a = left.number;                                              \
    const Real& b = right.number;                                             \
    const bool holds = machine->compare(Relation::relation, a, b, left.site); \
    return answer;                                                            \
  }
#endif
ULPGATE_TURN(bool, operator<, less, <, holds)
ULPGATE_TURN(bool, operator<=, less_equal, <=, holds)
ULPGATE_TURN(bool, operator>, greater, >, holds)
ULPGATE_TURN(bool, operator>=, greater_equal, >=, holds)
ULPGATE_TURN(bool, operator==, equal, ==, holds)
ULPGATE_TURN(bool, operator!=, not_equal, !=, holds)
ULPGATE_TURN(Real, fmax, max, >=, holds ? a : b)
ULPGATE_TURN(Real, fmin, min, <=, holds ? a : b)
#undef ULPGATE_TURN

// These are templates, so that a function of the same name in the user's source comes first.
#define ULPGATE_OF_ONE(Result, name) \
  template <class A>                 \
  requires std::is_same_v<A, Real> Result name(const A& x)
#define ULPGATE_OF_TWO(Result, name) \
  template <class A, class B>        \
  requires Operands<A, B> Result name(const A& x, const B& y)
#define ULPGATE_UNARY(name) \
  ULPGATE_OF_ONE(Real, name) { return computed(Step::name, x, x); }
#define ULPGATE_BINARY(name) \
  ULPGATE_OF_TWO(Real, name) { return computed(Step::name, x, y); }
#define ULPGATE_WHOLE(Result, name, step, member)                                \
  ULPGATE_OF_ONE(ULPGATE_BRANCH Result, name) {                                  \
    return static_cast<Result>(x.made_whole(Step::step, ULPGATE_CALLER) member); \
  }
#define ULPGATE_ROUNDING(name) ULPGATE_WHOLE(Real, name, name, )
ULPGATE_FUNCTIONS_OF_ONE(ULPGATE_UNARY)
ULPGATE_ROUNDINGS(ULPGATE_ROUNDING)
ULPGATE_FUNCTIONS_OF_TWO(ULPGATE_BINARY)
#define ULPGATE_REMAINDER(name, relation, whole)                                                 \
  ULPGATE_OF_TWO(ULPGATE_BRANCH Real, name) {                                                    \
    const double quotient = Real(x).nearest / Real(y).nearest;                                   \
    machine->compare(Relation::relation, quotient, __builtin_##whole(quotient), ULPGATE_CALLER); \
    return computed(Step::name, x, y);                                                           \
  }
ULPGATE_REMAINDER(fmod, cut, trunc)
ULPGATE_REMAINDER(remainder, rounded, rint)
ULPGATE_UNARY(abs)

ULPGATE_OF_ONE(Real, fabs) { return computed(Step::abs, x, x); }
ULPGATE_WHOLE(Real, nearbyint, rint, )
ULPGATE_WHOLE(long, lround, round, .nearest)
ULPGATE_WHOLE(long, lrint, rint, .nearest)
ULPGATE_WHOLE(long long, llround, round, .nearest)
ULPGATE_WHOLE(long long, llrint, rint, .nearest)
ULPGATE_OF_ONE(int, ilogb) { return static_cast<int>(computed(Step::logb, x, x)); }
ULPGATE_OF_ONE(bool, isnan) { return __builtin_isnan(x.nearest); }
ULPGATE_OF_ONE(bool, isinf) { return __builtin_isinf(x.nearest); }
ULPGATE_OF_ONE(bool, isfinite) { return __builtin_isfinite(x.nearest); }
ULPGATE_OF_ONE(bool, isnormal) { return __builtin_isnormal(x.nearest); }
ULPGATE_OF_ONE(bool, signbit) { return __builtin_signbit(x.nearest); }
ULPGATE_OF_TWO(Real, fdim) { return machine->compare(Relation::less_equal, x, y, {}) ? Real(0) : x - y; }
#undef ULPGATE_REMAINDER
#undef ULPGATE_ROUNDING
#undef ULPGATE_WHOLE
#undef ULPGATE_BINARY
#undef ULPGATE_UNARY
#undef ULPGATE_OF_TWO
#undef ULPGATE_OF_ONE

template <class A>
requires std::is_same_v<A, Real> Real fma(const A& x, const Real& y, const Real& z) { return x * y + z; }

template <class A>
requires std::is_same_v<A, Real> Real ldexp(const A& x, long power) {
  const auto half = static_cast<int>(power / 2);
  return x * __builtin_ldexp(1, half) * __builtin_ldexp(1, static_cast<int>(power) - half);
}

template <class A>
requires std::is_same_v<A, Real> Real scalbn(const A& x, long power) { return ldexp(x, power); }

template <class A>
requires std::is_same_v<A, Real> Real frexp(const A& x, int* power) {
  *power = x.nearest == 0 || !isfinite(x) ? 0 : ilogb(x) + 1;
  return ldexp(x, -*power);
}

template <class A>
requires std::is_same_v<A, Real> Real modf(const A& x, Real* whole) { return x - (*whole = trunc(x)); }

template <class A>
requires std::is_same_v<A, Real>
void sincos(const A& x, Real* sine, Real* cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

}  // namespace ulpgate::scalar

/// A compiled source sums a series as far as it would in double. A template goes as far as the fast level
/// sees.
template <>
struct std::numeric_limits<ulpgate::scalar::Real> : std::numeric_limits<double> {
#ifndef ULPGATE_COMPILED_SOURCE
  static constexpr int digits = 106;
  static constexpr int digits10 = 31;
  static constexpr int max_digits10 = 33;
  static constexpr ulpgate::scalar::Real epsilon() { return 0x1p-105; }
#else
  static constexpr ulpgate::scalar::Real epsilon() { return numeric_limits<double>::epsilon(); }
#endif
  static constexpr ulpgate::scalar::Real min() { return numeric_limits<double>::min(); }
  static constexpr ulpgate::scalar::Real max() { return numeric_limits<double>::max(); }
  static constexpr ulpgate::scalar::Real lowest() { return numeric_limits<double>::lowest(); }
  static constexpr ulpgate::scalar::Real infinity() { return numeric_limits<double>::infinity(); }
};

// NOLINTEND(google-explicit-constructor)
