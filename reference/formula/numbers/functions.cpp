// Compiles the rows of function_table.inc, with the shorthands that they are written in.
#include <cmath>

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
};
#undef exactly

}  // namespace rows
}  // namespace

constinit const std::span<const FunctionFacts> function_table = rows::all;

}  // namespace ulpgate::formula
