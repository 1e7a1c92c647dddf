// An array as a stack of matrices: whether they have a structure, and how to give them one.
#pragma once

#include <ulpgate/engine/formula/dense_matrix.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::derived {

/// Whether the sweep has to choose an input's values as whole matrices.
inline bool is_structured(const formula::Array& array) {
  return !array.structures.empty() || array.is_solved_with;
}

inline bool must_be_regular(const formula::Array& array) {
  using enum formula::Structure;
  return array.has(invertible) || array.has(positive_definite) || array.has(dominant) || array.has(unitary) ||
         array.is_solved_with;
}

/// How the values of one array form matrices, along its last two axes. It refers to the declaration.
class Matrices {
 public:
  /// `extents` are those of the declared axes, or of the last of them. `unit` is half the epsilon of the
  /// narrowest format that the values pass through.
  Matrices(const formula::Array& array, std::span<const std::size_t> extents, bool is_complex, double unit);

  /// The place of a value that keeps some matrix from having the structure.
  std::optional<std::size_t> breach_of(formula::Structure structure, std::span<const double> values) const;
  bool meet_requirements(std::span<const double> values) const;
  /// Whether they are also so far from singular that no sound factorization breaks down.
  bool leave_margin(std::span<const double> values) const;
  /// Mirrors and clears triangles, and makes a unitary matrix of one that has lost rows or digits.
  void repair(std::span<double> values) const;
  /// Whether a requirement makes the value at this place 0.
  bool is_cleared(std::size_t place) const;

  bool has(formula::Structure structure) const { return array_.has(structure); }
  bool is_mirrored() const;
  bool is_triangular() const { return has(formula::Structure::lower) || has(formula::Structure::upper); }
  bool must_be_regular() const { return derived::must_be_regular(array_); }
  /// The least eigenvalue, for a unit diagonal, that the sweep goes to.
  double margin() const;

  /// Calls `visit` with each matrix in turn, as the formula indexes it, and the place of its first value. It
  /// stops at one for which that returns false. Values that can be written get the changes.
  template <class Value, class Visitor>
  bool all_of(std::span<Value> values, Visitor visit) const {
    return width_ == 2 ? visit_as<std::complex<double>>(values, visit) : visit_as<double>(values, visit);
  }

  template <class Number>
  void mirror_and_clear(Matrix<Number>& a) const {
    const bool conjugates = has(formula::Structure::hermitian) || has(formula::Structure::positive_definite);
    for (std::size_t i = 0; i < rows && is_mirrored(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        if (is_triangular() && j < i) a(i, j) = 0;
        if (conjugates && (j == i || has(formula::Structure::symmetric))) a(i, j) = std::real(a(i, j));
        a(j, i) = conjugates && j < i ? conjugate(a(i, j)) : a(i, j);
      }
    }
    for (std::size_t i = 0; i < rows && is_triangular(); ++i) {
      const std::span<Number> row = a.row(i);
      if (has(formula::Structure::upper)) std::ranges::fill(row.first(std::min(i, columns)), 0.0);
      if (has(formula::Structure::lower)) std::ranges::fill(row.subspan(std::min(i + 1, columns)), 0.0);
    }
  }

  std::size_t rows = 0;
  std::size_t columns = 0;

 private:
  std::size_t place_of(std::size_t i, std::size_t j) const {
    return width_ * (array_.is_transposed ? j * rows + i : i * columns + j);
  }

  template <class Number, class Value, class Visitor>
  bool visit_as(std::span<Value> values, Visitor& visit) const {
    Matrix<Number> a(rows, columns);
    const auto for_each_part = [&](std::size_t first, auto copy) {
      // A complex number may be read as two doubles.
      auto* parts = reinterpret_cast<double*>(a.values.data());
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < columns; ++j) {
          for (std::size_t k = 0; k < width_; ++k) copy(*parts++, values[first + place_of(i, j) + k]);
        }
      }
    };
    for (std::size_t first = 0; first < values.size(); first += width_ * rows * columns) {
      for_each_part(first, [](double& part, double value) { part = value; });
      if (!visit(a, first)) return false;
      if constexpr (!std::is_const_v<Value>)
        for_each_part(first, [](double part, double& value) { value = part; });
    }
    return true;
  }

  template <class Number>
  std::optional<std::size_t> breach_in(formula::Structure structure, const Matrix<Number>& a) const;
  template <class Test>
  bool remembered(std::span<const double> values, Test test) const;

  const formula::Array& array_;
  std::size_t width_;
  double unit_;
};

}  // namespace ulpgate::derived
