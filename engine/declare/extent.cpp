// Arithmetic on extents, which keeps their text for `describe`.
#include <ulpgate/engine/declare/extent.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

using Arithmetic = std::size_t (*)(std::size_t, std::size_t);

std::string operand(const Extent& extent) {
  return extent.text().find(' ') == std::string::npos ? extent.text() : "(" + extent.text() + ")";
}

Extent combined(const Extent& a, const std::string& sign, const Extent& b, Arithmetic apply) {
  return {operand(a) + sign + operand(b),
          [=](const Sizes& sizes) { return apply(a.of(sizes), b.of(sizes)); }};
}

}  // namespace

Extent operator+(const Extent& a, const Extent& b) {
  return combined(a, " + ", b, [](std::size_t x, std::size_t y) { return x + y; });
}

Extent operator-(const Extent& a, const Extent& b) {
  return combined(a, " - ", b, [](std::size_t x, std::size_t y) { return x - std::min(x, y); });
}

Extent operator*(const Extent& a, const Extent& b) {
  return combined(a, " * ", b, [](std::size_t x, std::size_t y) { return x * y; });
}

Extent operator/(const Extent& a, const Extent& b) {
  return combined(a, " / ", b, [](std::size_t x, std::size_t y) { return y == 0 ? 0 : x / y; });
}

}  // namespace ulpgate
