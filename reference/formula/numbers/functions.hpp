// What is known of each function of the language: the columns of function_table.inc.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include <ulpgate/reference/formula/numbers/codes.hpp>

namespace ulpgate::formula {

class Ball;
struct Fast;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

enum class Function : std::uint8_t {
#define ROW(name, ...) name,
#include <ulpgate/reference/formula/numbers/function_table.inc>
};

/// One end of a function's domain, and its value or limit there where that is a double.
struct Edge {
  double at = 0;
  std::optional<double> value;
};

/// A steady wave has the period 2 pi and the height 1. Bessel's is about as long, and dies away. Airy's lies
/// left of 0, where it quickens as it dies away.
enum class Wave : std::uint8_t { none, steady, bessel, airy };
/// Within the domain: at the zeros of the cosine, or at 0 and the negative integers.
enum class Poles : std::uint8_t { none, tangent, gamma };
/// pow(1, NaN) is 1, and C leaves open whether a signalling NaN is ignored too. copysign only moves bits.
enum class OnNan : std::uint8_t { gives_nan, may_ignore, copies };

/// How a function swings about its trend near some argument: in radians a unit, and how far at most.
struct Ripple {
  double rate = 0;
  double height = 0;
};

/// A row. Each member after the first three may be left out, but for one of `arb`, `ball` and `ball_of_two`.
struct FunctionFacts {
  std::string_view name;
  int arguments = 1;
  /// The host's screen can evaluate it.
  bool screened = false;
  std::string_view other_name;

  /// Special values, as C's Annex F has them. Outside its edges it is NaN, and a finite edge is a cut-off. At
  /// an infinity for which it has no value, it is not judged.
  Edge lower{-infinity};
  Edge upper{infinity};
  /// At +0.
  std::optional<double> at_zero;
  /// At -0 it has the opposite value.
  bool odd = false;

  /// Its shape, which says where the ends of a range of arguments do not bound its values.
  Wave wave = Wave::none;
  Poles poles = Poles::none;
  /// It compares its arguments with thresholds, and its result needs no rounding.
  bool stepped = false;
  /// It depends only on the magnitudes of its arguments, and never falls as they grow.
  bool grows_with_magnitude = false;
  OnNan on_nan = OnNan::gives_nan;
  /// If not 0: past this size of its argument, it is within 2^-1020 of its value at infinity.
  double saturates_past = 0;
  /// For a shape that `wave` and `poles` cannot say. For a function of an order and an argument, these and
  /// the edges are of the argument.
  std::optional<double> pole;
  Ripple (*ripple)(double x) = nullptr;
  /// It takes whole numbers, and is exact. It gives one too, unless it decodes this code.
  bool on_integers = false;
  std::optional<Code> code;

  /// Its value inside the domain, worked out to `bits`. That is tried again with more until it is accurate.
  Ball (*arb)(const Ball& x, int bits) = nullptr;
  Ball (*arb_of_two)(const Ball& order, const Ball& x, int bits) = nullptr;
  /// For a function that needs more than those tries, or something else.
  Ball (*ball)(Function, const Ball& x) = nullptr;
  Ball (*ball_of_two)(Function, const Ball& a, const Ball& b, int bits) = nullptr;

  /// The fast level tries `fast`, then `libm`, and then Arb.
  long double (*libm)(long double) = nullptr;
  /// A bound on how far y = f(x) moves while x moves by r. Without it, `libm` serves only an exact x.
  long double (*moves)(long double x, long double r, long double y) = nullptr;
  std::optional<Fast> (*fast)(const Fast& x) = nullptr;
  std::optional<Fast> (*fast_of_two)(const Fast& a, const Fast& b) = nullptr;

  /// The screens' libraries keep their error bounds up to the largest double.
  bool screened_at_any_size = false;
};

/// In the order of Function.
extern const std::span<const FunctionFacts> function_table;
inline const FunctionFacts& facts_of(Function function) { return function_table[static_cast<int>(function)]; }

}  // namespace ulpgate::formula
