// The walker in double-double, which computes every value first.
#include <ulpgate/reference/formula/evaluate/walker_places-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_sums-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_values-inl.hpp>

namespace ulpgate::formula {

std::unique_ptr<Level> make_fast_level(const Arguments& arguments) {
  return std::make_unique<Walker<Fast>>(arguments, 0);
}

}  // namespace ulpgate::formula
