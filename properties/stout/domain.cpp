// Which Q and invariants are valid to within rounding, and how to bring others there.
#include <algorithm>
#include <cmath>

#include <ulpgate/fixtures/flawed/stout/item_kernels.hpp>
#include <ulpgate/properties/common/values.hpp>
#include <ulpgate/properties/stout/arrays.hpp>

namespace ulpgate::stout {
namespace {

constexpr double largest_c1 = 100;

template <class Real>
Shape shape_of_matrices(const Arrays& a, Item item) {
  const auto narrowed = [&](ArrayId array) {
    std::array<Real, 18> matrix{};
    std::ranges::transform(item[array], matrix.begin(),
                           [](double value) { return static_cast<Real>(value); });
    return matrix;
  };
  const std::array<Real, 18> q = narrowed(a.q.value());
  std::array<Real, 18> q2{};
  a.q2 ? void(q2 = narrowed(*a.q2)) : square(q.data(), q2.data());
  const Invariants<Real> c = invariants_of(q.data(), q2.data());
  return {c.c0, c.c1};
}

// What rounding can add to |c0|, which is also room for the side of the cut-off at delta = 0.
double c0_ceiling(Format format, const Shape& shape) {
  return static_cast<double>(shape.c0_limit() * (1 + 6 * epsilon(format))) +
         smallest_normal(format) * epsilon(format);
}

bool is_traceless_hermitian(Values q, double tolerance) {
  for (std::size_t at = 0; at < 9; ++at) {
    const std::size_t mirror = at % 3 * 3 + at / 3;
    if (std::abs(q[2 * at] - q[2 * mirror]) > tolerance ||
        std::abs(q[2 * at + 1] + q[2 * mirror + 1]) > tolerance)
      return false;
  }
  return std::abs(q[0] + q[8] + q[16]) <= tolerance;
}

bool contains(const Arrays& a, Item item) {
  const Shape shape = shape_of(a, item);
  if (!(shape.c1 >= 0 && shape.c1 <= largest_c1)) return false;
  if (!a.q) return std::abs(shape.c0) <= c0_ceiling(a.format, shape);
  const double size = largest_magnitude(item[*a.q]);
  if (!is_traceless_hermitian(item[*a.q], 8 * epsilon(a.format) * size + smallest_normal(a.format)))
    return false;
  if (!a.q2) return true;
  std::array<double, 18> q2{};
  square(item[*a.q].data(), q2.data());
  return std::ranges::equal(q2, item[*a.q2], [&](double exact, double given) {
    return std::abs(exact - given) <= 32 * epsilon(a.format) * size * size + smallest_normal(a.format);
  });
}

// Two diagonal entries go onto a grid on which their sum is exact too.
void make_traceless_hermitian(Format format, std::span<double> q) {
  for (std::size_t at = 0; at < 9; ++at) {
    const std::size_t mirror = at % 3 * 3 + at / 3;
    if (mirror > at) continue;
    q[2 * at] = q[2 * mirror];
    q[2 * at + 1] = mirror == at ? 0 : 0 - q[2 * mirror + 1];
  }
  const double largest =
      std::max({std::abs(q[0]), std::abs(q[8]), std::abs(q[0] + q[8]), smallest_normal(format)});
  const double grid = std::ldexp(epsilon(format), std::ilogb(largest));
  q[0] = std::rint(q[0] / grid) * grid;
  q[8] = std::rint(q[8] / grid) * grid;
  q[16] = 0 - (q[0] + q[8]);
}

void repair(const Arrays& a, Draft item) {
  if (a.q) {
    make_traceless_hermitian(a.format, item[*a.q]);
    if (a.q2) square(item[*a.q].data(), item[*a.q2].data());
    return;
  }
  double& c0 = item[a.c0.value()][0];
  double& c1 = item[a.c1.value()][0];
  c1 = std::min(std::abs(c1), largest_c1);
  if (std::abs(c0) > c0_ceiling(a.format, {c0, c1}))
    c0 = std::copysign(static_cast<double>(Shape{c0, c1}.c0_limit()), c0);
}

}  // namespace

long double Shape::c0_limit() const {
  const long double third = static_cast<long double>(c1) / 3;
  return 2 * third * std::sqrt(third);
}

double Shape::delta() const { return c1 > 0 ? static_cast<double>(1 - std::abs(c0) / c0_limit()) : 1; }

double Shape::w() const {
  const double theta = 2 * std::asin(std::sqrt(std::max(delta(), 0.0) / 2));
  return std::sqrt(c1) * std::sin(theta / 3);
}

Shape shape_of(const Arrays& a, Item item) {
  if (a.c0 && a.c1) return {item[*a.c0][0], item[*a.c1][0]};
  return a.format == Format::f64 ? shape_of_matrices<double>(a, item) : shape_of_matrices<float>(a, item);
}

void add_domain(Operation& operation, const Arrays& a) {
  operation.domain = {
      !a.q   ? "0 <= c1 <= 100, and |c0| is at most 2 (c1 / 3)^(3/2), or a few ulps more"
      : a.q2 ? "Q is Hermitian and traceless and q2 is its square, to within rounding; tr Q^2 / 2 <= 100"
             : "Q is Hermitian and traceless, to within rounding; tr Q^2 / 2 <= 100",
      [a](Item item) { return contains(a, item); }, [a](Draft item) { repair(a, item); }};
}

}  // namespace ulpgate::stout
