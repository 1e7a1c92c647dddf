// The fast level's functions. Each takes the ordinary arguments for which a bound is at hand, and leaves all
// others, with every special value, to one Ball operation.
#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

namespace ulpgate::formula {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

// At least 32 ulps of a long double. The tests hold libm to it.
constexpr long double libm_error = 0x1p-58L;
constexpr double long_exponent_limit = 15000;
constexpr int delegate_bits = 128;
constexpr double most_multiplied_power = 64;

struct LongBall {
  long double middle;
  long double radius;
};

bool fits_long(const Fast& x) {
  return x.is_finite() && x.high != 0 && !x.straddles() && std::abs(x.exponent) < long_exponent_limit;
}

LongBall to_long(const Fast& x) {
  const long double middle = static_cast<long double>(x.high) + x.low;
  const long double radius = x.radius + std::abs(x.high - middle + x.low);
  if (x.exponent == 0) return {middle, radius};
  const auto exponent = static_cast<int>(x.exponent);
  return {std::ldexp(middle, exponent), std::ldexp(radius, exponent)};
}

// Unknown if libm overflowed or underflowed, or gave a zero or NaN, none of which is taken on trust.
Fast from_libm(long double value, long double moved) {
  if (!(std::abs(value) > 0x1p-16000L) || std::isinf(value) || !(moved < infinity * 1.0L))
    return Fast::unknown();
  long double radius = std::abs(value) * libm_error + moved;
  double exponent = 0;
  if (std::abs(value) < least_leading || std::abs(value) > most_leading) {
    exponent = std::round(std::ilogb(value) / exponent_step) * exponent_step;
    value = std::ldexp(value, static_cast<int>(-exponent));
    radius = std::ldexp(radius, static_cast<int>(-exponent));
  }
  const auto high = static_cast<double>(value);
  return Fast{high, static_cast<double>(value - high), static_cast<double>(radius) * Fast::outward, exponent}
      .normalized();
}

// Near their zeros, libm's Bessel functions and lgamma are accurate only beside the values around.
long double absolute_error(Function function, long double x) {
  if (facts_of(function).wave == Wave::bessel && std::abs(x) > 0.5L)
    return libm_error / std::sqrt(std::abs(x));
  return function == Function::lgamma && x < 0 ? libm_error : 0;
}

Fast integer_power(Fast base, double exponent) {
  Fast result{1};
  for (auto bits = static_cast<unsigned>(std::abs(exponent)); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) result = result * base;
    if (bits > 1) base = base * base;
  }
  return exponent < 0 ? Fast{1} / result : result;
}

Fast libm_power(LongBall x, LongBall y) {
  const long double value = std::pow(x.middle, y.middle);
  if (x.radius == 0 && y.radius == 0) return from_libm(value, 0);
  const long double ratio = x.radius / x.middle;
  const long double moved = std::abs(y.middle) * ratio + std::abs(std::log(x.middle)) * y.radius;
  // A negative base makes `moved` NaN.
  return ratio < small_radius && moved < small_radius ? from_libm(value, 2 * moved * value) : Fast::unknown();
}

bool is_vast(const Fast& x) { return x.is_finite() && Rough{Fast::most_exponent} < abs(x.rough()); }

}  // namespace

Fast Fast::parse(const std::string& literal, int /*bits*/) {
  // Twice the usual bits, so that the radius is what two doubles leave out.
  return Ball::parse(literal, 2 * delegate_bits).narrow().normalized();
}

std::optional<Fast> fast_sqrt(const Fast& x) {
  if (!x.is_finite() || !(x.high > 2 * x.radius)) return std::nullopt;
  const double first = std::sqrt(x.high);
  const DoubleDouble back = DoubleDouble::product(first, first);
  const double remainder = ((x.high - back.high) - back.low) + x.low;
  const DoubleDouble root = DoubleDouble::sum(first, remainder / (2 * first));
  const bool exact = remainder == 0 && x.low == 0 && x.radius == 0;
  const double radius = exact ? 0 : (x.radius / first + first * Fast::rounding) * Fast::outward;
  // Half the exponent may be half a step.
  const Fast result{root.high, root.low, radius, x.exponent / 2};
  return result.with_exponent(std::floor(result.exponent / exponent_step) * exponent_step).normalized();
}

const ExpTable& exp_table() {
  static const ExpTable powers = [] {
    ExpTable table{};
    for (int i = 0; i < ExpTable::entries; ++i) {
      const Fast power =
          apply(Function::exp2, Ball::of(static_cast<double>(i) / ExpTable::entries, delegate_bits)).narrow();
      table.high[i] = power.high;
      table.low[i] = power.low;
    }
    return table;
  }();
  return powers;
}

// exp(x) = 2^(n / 256) exp(r), where |r| < 2^-9.4, by a table and six terms of the series, to 2^-68.
std::optional<Fast> fast_exp(const Fast& x) {
  constexpr int entries = ExpTable::entries;
  constexpr DoubleDouble ln2_per_entry = ExpTable::ln2_per_entry;
  if (!x.is_finite()) return std::nullopt;
  if (x.is_zero()) return Fast{1};
  const Fast t = x.exponent == 0 ? x : x.with_exponent(0);
  if (!(std::abs(t.high) < ExpTable::largest_argument && t.radius < small_radius)) return Fast::unknown();
  constexpr double rounder = 0x1.8p52;
  const double n = (t.high * (1 / ln2_per_entry.high) + rounder) - rounder;
  const DoubleDouble whole = DoubleDouble::product(n, ln2_per_entry.high);
  const DoubleDouble near = DoubleDouble::sum(t.high - whole.high, -whole.low);
  const DoubleDouble r = DoubleDouble::sum(near.high, near.low + (t.low - n * ln2_per_entry.low));
  const double z = r.high;
  const double tail =
      r.low + z * z * (1. / 2 + z * (1. / 6 + z * (1. / 24 + z * (1. / 120 + z * (1. / 720)))));

  const auto count = static_cast<std::int64_t>(n);
  const ExpTable& table = exp_table();
  const DoubleDouble power{table.high[count & (entries - 1)], table.low[count & (entries - 1)]};
  const DoubleDouble linear = DoubleDouble::product(power.high, z);
  const DoubleDouble head = DoubleDouble::sum(power.high, linear.high);
  const DoubleDouble sum =
      DoubleDouble::sum(head.high, head.low + (linear.low + power.low + power.low * z + power.high * tail));
  const double radius = sum.high * (ExpTable::error + std::abs(t.high) * Fast::rounding + 2 * t.radius);

  const std::int64_t octave = (count - (count & (entries - 1))) / entries;
  const std::int64_t step = octave / static_cast<int>(exponent_step) * static_cast<int>(exponent_step);
  const double factor = scaled(1, static_cast<double>(octave - step));
  return Fast{sum.high * factor, sum.low * factor, radius * factor, static_cast<double>(step)};
}

std::optional<Fast> fast_pow(const Fast& x, const Fast& y) {
  if (x.is_finite() && y.is_double() && std::abs(y.high) <= most_multiplied_power &&
      y.high == std::trunc(y.high)) {
    return integer_power(x, y.high);
  }
  if (!fits_long(x) || !fits_long(y)) return std::nullopt;
  const Fast result = libm_power(to_long(x), to_long(y));
  return result.known() || is_vast(y) ? std::optional(result) : std::nullopt;
}

std::optional<Fast> fast_atan2(const Fast& y, const Fast& x) {
  if (!fits_long(y) || !fits_long(x)) return std::nullopt;
  const LongBall up = to_long(y);
  const LongBall across = to_long(x);
  const long double ratios = up.radius / std::abs(up.middle) + across.radius / std::abs(across.middle);
  if (!(ratios < small_radius)) return std::nullopt;
  // It moves by |sin cos| times the part by which y / x does, and |sin| is at most the angle.
  const long double angle = std::atan2(up.middle, across.middle);
  const Fast result = from_libm(angle, 2 * ratios * std::abs(angle));
  return result.known() ? std::optional(result) : std::nullopt;
}

std::optional<Fast> fast_hypot(const Fast& x, const Fast& y) {
  if (!x.is_finite() || !y.is_finite()) return std::nullopt;
  return apply(Function::sqrt, x * x + y * y);
}

Fast apply(Function function, const Fast& x) {
  if (!x.known()) return x;
  const FunctionFacts& facts = facts_of(function);
  if (const std::optional<Whole> word = facts.code ? whole_of(x) : std::nullopt)
    return Fast::of(facts.code->value(static_cast<std::uint64_t>(*word)));
  if (const std::optional<Fast> own = facts.fast != nullptr ? facts.fast(x) : std::nullopt) return *own;
  if (facts.saturates_past > 0 && x.is_finite() && x.radius < std::abs(x.high) / 2 &&
      Rough{2 * facts.saturates_past} < abs(x.rough()))
    return {(x.negative() ? facts.lower : facts.upper).value.value(), 0, 0x1p-1020};
  if (facts.libm != nullptr && fits_long(x)) {
    const LongBall t = to_long(x);
    const long double value = facts.libm(t.middle);
    long double moved = 0;
    if (t.radius != 0) moved = facts.moves != nullptr ? facts.moves(t.middle, t.radius, value) : infinity;
    const Fast result = from_libm(value, moved + absolute_error(function, t.middle));
    if (result.known()) return result;
    // The result's exponent is too large for this level, so Arb's work would be wasted.
    if (is_vast(x) && (value == 0 || std::isinf(value)) && function != Function::lgamma) return result;
  }
  return apply(function, Ball(x, delegate_bits)).narrow().normalized();
}

Fast apply(Function function, const Fast& a, const Fast& b) {
  if (!a.known() || !b.known()) return Fast::unknown();
  if (const std::optional<Fast> own =
          facts_of(function).on_integers ? fast_bitwise(function, a, b) : std::nullopt)
    return *own;
  const auto fast = facts_of(function).fast_of_two;
  if (const std::optional<Fast> own = fast != nullptr ? fast(a, b) : std::nullopt) return *own;
  return apply(function, Ball(a, delegate_bits), Ball(b, delegate_bits)).narrow().normalized();
}

}  // namespace ulpgate::formula
