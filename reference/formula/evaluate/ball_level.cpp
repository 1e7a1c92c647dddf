// The walker in Arb's balls, for the values that the fast level leaves open.
#include <ulpgate/reference/formula/evaluate/walker_places-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_sums-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_values-inl.hpp>
#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::formula {

std::unique_ptr<Level> make_ball_level(const Arguments& arguments, int level) {
  return std::make_unique<Walker<Ball>>(arguments, level);
}

}  // namespace ulpgate::formula
