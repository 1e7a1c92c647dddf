// Compiles the rows of function_table.inc, with the shorthands that they are written in.
#include <cmath>
#include <numbers>

#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

namespace ulpgate::formula {
namespace {
namespace rows {

// Arb's `call` sets y from x, which is also `ball`, to `bits`. An exponential loses as many bits as its
// argument has before the point, which is `whole`.
#define ARB(call)                                             \
  [](const Ball& ball, int bits) {                            \
    [[maybe_unused]] const arb_srcptr x = ball.get();         \
    [[maybe_unused]] const int whole = whole_bits(ball);      \
    return Ball::make(ball.bits(), [&](arb_ptr y) { call; }); \
  }
#define exactly(number) Ball::of(number, bits).get()

// The same for a function that Arb has for complex numbers, and for one of an order nu and an argument.
#define ACB(call)                                                                             \
  [](const Ball& ball, int bits) {                                                            \
    ComplexBall argument(ball);                                                               \
    return ComplexBall::real_part(ball.bits(), [&, x = argument.get()](acb_ptr y) { call; }); \
  }
#define OF_AN_ORDER(call)                                                                            \
  .arb_of_two =                                                                                      \
      [](const Ball& order, const Ball& ball, int bits) {                                            \
        ComplexBall first(order);                                                                    \
        ComplexBall second(ball);                                                                    \
        [[maybe_unused]] const int whole = whole_bits(ball);                                         \
        return ComplexBall::real_part(std::max(order.bits(), ball.bits()),                           \
                                      [&, nu = first.get(), x = second.get()](acb_ptr y) { call; }); \
      },                                                                                             \
  .ball_of_two = of_an_order

#define RIPPLE(rate, height) []([[maybe_unused]] double x) { return Ripple{rate, height}; }
constexpr double pi = std::numbers::pi;
// Left of 0, where its swings grow faster than any power.
constexpr auto ever_wilder = RIPPLE(x < 0 ? pi : 0, infinity);
constexpr auto like_airy_slopes = RIPPLE(std::sqrt(std::max(-x, 0.0)), 1 + std::sqrt(std::sqrt(std::abs(x))));
constexpr auto like_sinc = RIPPLE(1, std::min(1.0, 2 / std::abs(x)));
constexpr auto like_fresnel = RIPPLE(pi * std::abs(x), std::min(1.0, 1 / std::abs(x)));

#define ON_BITS .on_integers = true, .ball_of_two = bitwise
#define DECODES(exponent, fraction, kind) \
  .stepped = true, .on_integers = true, .code = Code{exponent, fraction, Code::Kind::kind}, .ball = decoded

#define MOVES(distance) \
  []([[maybe_unused]] long double x, long double r, [[maybe_unused]] long double y) { return distance; }

// The slope changes little within so small a ball, and the factor of 2 covers that.
long double if_small(long double ratio, long double scale) {
  return ratio < small_radius ? 2 * ratio * scale : infinity;
}
// |x f'| <= |f|
constexpr auto slower_than_x = MOVES(if_small(r / std::abs(x), std::abs(y)));
constexpr auto like_exp = MOVES(if_small(r, 1 + std::abs(y)));
constexpr auto like_log = MOVES(if_small(r / std::abs(x), 1));

#define ROUNDS_TO_INTEGER \
  .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true, .stepped = true, .ball = to_integer

// lgammal itself writes a global sign.
long double reentrant_lgammal(long double x) {
  int sign = 0;
  return lgammal_r(x, &sign);
}

constexpr double inf = infinity;
constexpr double nan = not_a_number;

constexpr FunctionFacts all[] = {
#define ROW(function, count, host, gpu, ...) \
  {.name = #function, .arguments = count, .screened = std::string_view(#host) != "none", __VA_ARGS__},
#include <ulpgate/reference/formula/numbers/function_table.inc>
#include <ulpgate/reference/formula/numbers/special.hpp>
};
#undef exactly

}  // namespace rows
}  // namespace

constinit const std::span<const FunctionFacts> function_table = rows::all;

}  // namespace ulpgate::formula
