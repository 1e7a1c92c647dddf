// Symmetry and triangles hold exactly. The other structures are tested in double, which settles all but the
// matrices at their very edge, and the sweep keeps a margin from those.
#include <ulpgate/engine/formula/structures.hpp>

namespace ulpgate::derived {
namespace {

using enum formula::Structure;

// Past this condition, elimination in double cannot tell a matrix from a singular one.
constexpr double singular_condition = 0x1p50;
constexpr double widest_margin = 1.0 / 4;

template <class Number>
bool is_regular(Matrix<Number> a) {
  for (int side = 0; side < 2; ++side, a = a.adjoint()) {
    for (std::size_t i = 0; i < a.rows; ++i) {
      const double largest = largest_of(a.row(i));
      for (Number& value : a.row(i)) value /= largest;
    }
  }
  return condition_of(a) < singular_condition;
}

// Of the rows, or of the columns if those are fewer.
template <class Number>
bool is_orthonormal(const Matrix<Number>& a, double unit) {
  if (a.rows > a.columns) return is_orthonormal(a.adjoint(), unit);
  // Its values are rounded once, after a computation in f32 or better.
  const double tolerance = 4 * (unit + static_cast<double>(a.columns + 16) * std::min(unit, 0x1p-24));
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = 0; k <= i; ++k) {
      if (!(std::abs(product_of_rows(a, i, k) - (i == k ? 1.0 : 0.0)) <= tolerance)) return false;
    }
  }
  return true;
}

template <class Number>
std::size_t first_weak_row(const Matrix<Number>& a, double margin) {
  std::size_t i = 0;
  while (i < a.rows && (1 - margin) * std::abs(a(i, i)) > a.sum_beside_diagonal(i)) ++i;
  return i;
}

template <class Number>
std::size_t first_weak_pivot(Matrix<Number> a, double margin) {
  for (std::size_t i = 0; i < a.rows; ++i) a(i, i) *= 1 - margin;
  return factor_definite(a);
}

}  // namespace

Matrices::Matrices(const formula::Array& array, std::span<const std::size_t> extents, bool is_complex,
                   double unit)
    : rows(extents[extents.size() - (array.is_transposed ? 1 : 2)]),
      columns(extents[extents.size() - (array.is_transposed ? 2 : 1)]),
      array_(array),
      width_(is_complex ? 2 : 1),
      unit_(unit) {}

bool Matrices::is_mirrored() const { return has(symmetric) || has(hermitian) || has(positive_definite); }

// Cholesky's method cannot break down above n (n + 1) u, in any order of its sums. The rest is for a kernel
// that rounds a few times more.
double Matrices::margin() const {
  const auto n = static_cast<double>(rows);
  return std::min(2 * n * (n + 16) * unit_, widest_margin);
}

bool Matrices::is_cleared(std::size_t place) const {
  const std::size_t offset = place / width_ % (rows * columns);
  const std::size_t i = array_.is_transposed ? offset % rows : offset / columns;
  const std::size_t j = array_.is_transposed ? offset / rows : offset % columns;
  return i != j && (has(j > i ? lower : upper) || (is_mirrored() && is_triangular()));
}

template <class Number>
std::optional<std::size_t> Matrices::breach_in(formula::Structure structure, const Matrix<Number>& a) const {
  const auto on_diagonal = [&](std::size_t i) {
    return i < rows ? std::optional(place_of(i, i)) : std::nullopt;
  };
  const auto first_where = [&](auto is_wrong) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        if (is_wrong(i, j)) return place_of(i, j);
      }
    }
    return {};
  };
  // Two NaNs that `also` admits mirror each other.
  const auto differ = [](Number x, Number y) {
    return x != y && !(std::isnan(std::real(x)) && std::isnan(std::real(y)));
  };
  switch (structure) {
    case symmetric:
      return first_where([&](std::size_t i, std::size_t j) { return differ(a(i, j), a(j, i)); });
    case hermitian:
      return first_where([&](std::size_t i, std::size_t j) { return differ(a(i, j), conjugate(a(j, i))); });
    case lower: return first_where([&](std::size_t i, std::size_t j) { return j > i && a(i, j) != 0.0; });
    case upper: return first_where([&](std::size_t i, std::size_t j) { return j < i && a(i, j) != 0.0; });
    case positive_definite: {
      const std::optional<std::size_t> place = breach_in(hermitian, a);
      return place ? place : on_diagonal(first_weak_pivot(a, 0));
    }
    case dominant: return on_diagonal(first_weak_row(a, 0));
    case unitary: return on_diagonal(is_orthonormal(a, unit_) ? rows : 0);
    default:
      if (!is_triangular()) return on_diagonal(is_regular(a) ? rows : 0);
      return first_where([&](std::size_t i, std::size_t j) { return i == j && a(i, j) == 0.0; });
  }
}

std::optional<std::size_t> Matrices::breach_of(formula::Structure structure,
                                               std::span<const double> values) const {
  std::optional<std::size_t> breach;
  all_of(values, [&](const auto& a, std::size_t first) {
    if (const std::optional<std::size_t> place = breach_in(structure, a)) breach = first + *place;
    return !breach;
  });
  return breach;
}

// Every item of a call asks about the matrix that they share, and an answer takes cubic time.
template <class Test>
bool Matrices::remembered(std::span<const double> values, Test test) const {
  if (!must_be_regular()) return test();
  constexpr std::size_t slots = 16;
  thread_local std::array<std::pair<std::uint64_t, bool>, slots> answers{};
  std::uint64_t key = mix(mix(rows, columns), std::bit_cast<std::uint64_t>(unit_));
  key = mix(key, 4 * width_ + (array_.is_solved_with ? 2 : 0) + (array_.is_transposed ? 1 : 0));
  for (const formula::Structure structure : array_.structures)
    key = mix(key, static_cast<std::uint64_t>(structure));
  for (const double value : values) key = mix(key, std::bit_cast<std::uint64_t>(value));
  std::pair<std::uint64_t, bool>& answer = answers[key % slots];
  if (answer.first != key) answer = {key, test()};
  return answer.second;
}

bool Matrices::meet_requirements(std::span<const double> values) const {
  return array_.structures.empty() || remembered(values, [&] {
           return std::ranges::none_of(
               array_.structures, [&](formula::Structure one) { return breach_of(one, values).has_value(); });
         });
}

bool Matrices::leave_margin(std::span<const double> values) const {
  if (!must_be_regular() || has(unitary)) return true;
  return remembered(values, [&] {
    return all_of(values, [&](const auto& a, std::size_t) {
      if (has(dominant)) return first_weak_row(a, margin()) == rows;
      return has(positive_definite) ? first_weak_pivot(a, margin()) == rows : condition_of(a) * margin() <= 1;
    });
  });
}

void Matrices::repair(std::span<double> values) const {
  const bool is_askew = has(unitary) && !meet_requirements(values);
  if (!is_askew && !is_mirrored() && !is_triangular()) return;
  all_of(values, [&](auto& a, std::size_t) {
    if (is_askew && !is_orthonormal(a, unit_)) {
      if (rows > columns) a = a.adjoint();
      orthonormalize_rows(a);
      if (rows > columns) a = a.adjoint();
    }
    mirror_and_clear(a);
    return true;
  });
}

}  // namespace ulpgate::derived
