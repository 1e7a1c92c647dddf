// Operations on the bits of integers, which have no limit on their size and are in two's complement. The fast
// level takes those that 128 bits hold.
#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

namespace ulpgate::formula {
namespace {

constexpr int longest_shift = 4096;
constexpr int most_exact_bits = 2 * longest_shift;

class Unbounded {
 public:
  Unbounded() { fmpz_init(value_); }
  explicit Unbounded(const Ball& x) : Unbounded() { arf_get_fmpz(value_, arb_midref(x.get()), ARF_RND_DOWN); }
  Unbounded(const Unbounded&) = delete;
  Unbounded& operator=(const Unbounded&) = delete;
  ~Unbounded() { fmpz_clear(value_); }

  fmpz* get() { return value_; }
  Ball ball(int bits) const {
    return Ball::make(bits, [&](arb_ptr result) { arb_set_fmpz(result, value_); });
  }

 private:
  fmpz_t value_;
};

// Unknown or NaN, unless x is known to be an integer.
std::optional<Ball> unless_whole(const Ball& x) {
  if (!x.known() || !x.is_exact() || arf_cmpabs_2exp_si(arb_midref(x.get()), most_exact_bits) > 0)
    return Ball::unknown();
  return x.is_finite() && arb_is_int(x.get()) != 0 ? std::nullopt
                                                   : std::optional(Ball::of(not_a_number, x.bits()));
}

}  // namespace

std::optional<Whole> whole_of(const Fast& x) {
  constexpr double largest_whole = 0x1p100;
  if (!x.is_exact() || x.exponent != 0 || !(std::abs(x.high) < largest_whole)) return std::nullopt;
  if (x.low == 0 && std::abs(x.high) < 0x1p62) {
    const auto small = static_cast<std::int64_t>(x.high);
    return static_cast<double>(small) == x.high ? std::optional<Whole>(small) : std::nullopt;
  }
  if (x.high != std::trunc(x.high) || x.low != std::trunc(x.low)) return std::nullopt;
  return static_cast<Whole>(x.high) + static_cast<Whole>(x.low);
}

Fast fast_of(Whole x) {
  if (const auto small = static_cast<std::int32_t>(x); small == x) return {static_cast<double>(small)};
  const auto leading = static_cast<double>(x);
  return {leading, static_cast<double>(x - static_cast<Whole>(leading))};
}

std::optional<Fast> fast_bitwise(Function function, const Fast& a, const Fast& b) {
  constexpr int most_bits = 100;
  const std::optional<Whole> x = whole_of(a);
  const std::optional<Whole> y = whole_of(b);
  if (!x || !y) return std::nullopt;
  if (function == Function::bit_and) return fast_of(*x & *y);
  if (function == Function::bit_or) return fast_of(*x | *y);
  if (function == Function::bit_xor) return fast_of(*x ^ *y);
  if (*y < 0 || *y >= most_bits) return std::nullopt;
  if (function == Function::shift_right) return fast_of(*x >> *y);
  if (function == Function::shift_left)
    return Fast{scaled(a.high, b.high), scaled(a.low, b.high)}.normalized();
  const Whole counted = *x < 0 ? *x & ((Whole{1} << *y) - 1) : *x;
  return fast_of(std::popcount(static_cast<std::uint64_t>(counted)) +
                 std::popcount(static_cast<std::uint64_t>(counted >> 64)));
}

Ball bitwise(Function function, const Ball& a, const Ball& b, int bits) {
  for (const Ball* operand : {&a, &b}) {
    if (std::optional<Ball> other = unless_whole(*operand)) return std::move(*other);
  }
  Unbounded x(a);
  Unbounded y(b);
  const double count = b.rough().to_double();
  if (function == Function::bit_and) {
    fmpz_and(x.get(), x.get(), y.get());
  } else if (function == Function::bit_or) {
    fmpz_or(x.get(), x.get(), y.get());
  } else if (function == Function::bit_xor) {
    fmpz_xor(x.get(), x.get(), y.get());
  } else if (count < 0 || count > longest_shift) {
    return Ball::of(not_a_number, bits);
  } else if (function == Function::shift_left) {
    fmpz_mul_2exp(x.get(), x.get(), static_cast<ulong>(count));
  } else if (function == Function::shift_right) {
    fmpz_fdiv_q_2exp(x.get(), x.get(), static_cast<ulong>(count));
  } else {
    if (a.negative()) fmpz_fdiv_r_2exp(x.get(), x.get(), static_cast<ulong>(count));
    return Ball::of(static_cast<double>(fmpz_popcnt(x.get())), bits);
  }
  return x.ball(bits);
}

Ball divided_down(const Ball& a, const Ball& b, bool gives_remainder) {
  for (const Ball* operand : {&a, &b}) {
    if (std::optional<Ball> other = unless_whole(*operand)) return std::move(*other);
  }
  if (b.is_zero()) return Ball::of(not_a_number, a.bits());
  Unbounded result;
  (gives_remainder ? fmpz_fdiv_r : fmpz_fdiv_q)(result.get(), Unbounded(a).get(), Unbounded(b).get());
  return result.ball(std::max(a.bits(), b.bits()));
}

Ball decoded(Function function, const Ball& x) {
  if (std::optional<Ball> other = unless_whole(x)) return std::move(*other);
  const Code& code = facts_of(function).code.value();
  Unbounded word(x);
  fmpz_fdiv_r_2exp(word.get(), word.get(), code.bits());
  return Ball::of(code.value(fmpz_get_ui(word.get())), x.bits());
}

}  // namespace ulpgate::formula
