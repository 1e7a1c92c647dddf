// Calls a LAPACK routine as the kernel of a built-in formula of `linalg`. It hands over column-major copies
// between canaries, and unpacks the triangles, row swaps and reflectors that come back.
#include <cmath>
#include <cstring>
#include <numeric>

#include <ulpgate/engine/execute/worker/bound_call.hpp>

namespace ulpgate {
namespace {

// A routine reads only its own part of one, so this serves builds with 32-bit and with 64-bit integers.
using Integer = std::int64_t;

// No routine has so many parameters that this could be its `info`.
constexpr int wrote_out_of_bounds = -1000;
// gfortran passes the length of each string after the other arguments.
constexpr std::size_t one_letter = 1;

bool everywhere(std::size_t, std::size_t) { return true; }
bool on_or_below(std::size_t i, std::size_t j) { return j <= i; }
bool on_or_above(std::size_t i, std::size_t j) { return j >= i; }
using Part = bool (*)(std::size_t i, std::size_t j);

/// All that is not given a value is NaN, so a routine that reads it spoils its result.
template <class Real>
class FortranMatrix {
 public:
  FortranMatrix(std::size_t row_count, std::size_t column_count)
      : rows(static_cast<Integer>(row_count)),
        columns(static_cast<Integer>(column_count)),
        leading(rows + (rows + columns) % 3),
        memory_(static_cast<std::size_t>(leading * columns) + 2 * margin, NAN) {}

  FortranMatrix(std::size_t row_count, std::size_t column_count, const Real* values, Part part = everywhere)
      : FortranMatrix(row_count, column_count) {
    for (std::size_t i = 0; i < row_count; ++i) {
      for (std::size_t j = 0; j < column_count; ++j)
        (*this)(i, j) = part(i, j) ? values[i * column_count + j] : NAN;
    }
  }

  Real* data() { return &memory_[margin]; }
  Real& operator()(std::size_t i, std::size_t j) { return data()[j * static_cast<std::size_t>(leading) + i]; }

  /// Its first rows and columns, row-major, with zeros outside the part.
  void copy_to(Real* values, std::size_t row_count, std::size_t column_count, Part part = everywhere) {
    for (std::size_t i = 0; i < row_count; ++i) {
      for (std::size_t j = 0; j < column_count; ++j)
        values[i * column_count + j] = part(i, j) ? (*this)(i, j) : 0;
    }
  }

  bool has_its_canaries() const {
    const auto are_nan = [&](std::size_t first, std::size_t count) {
      return std::ranges::all_of(std::span(memory_).subspan(first, count),
                                 [](Real value) { return std::isnan(value); });
    };
    for (Integer j = 0; j < columns; ++j) {
      if (!are_nan(margin + static_cast<std::size_t>(j * leading + rows),
                   static_cast<std::size_t>(leading - rows)))
        return false;
    }
    return are_nan(0, margin) && are_nan(memory_.size() - margin, margin);
  }

  Integer rows;
  Integer columns;
  Integer leading;

 private:
  static constexpr std::size_t margin = 64;

  std::vector<Real> memory_;
};

template <class Real>
class Routine {
 public:
  Routine(void* function, const Arguments& arguments)
      : function_(function), arguments_(arguments), m_(arguments.sizes.front()), n_(arguments.sizes.back()) {}

  int run(const std::string& name) {
    if (name == "potrf") return cholesky();
    if (name == "getrf") return lu();
    if (name == "geqrf") return qr();
    if (name == "gesv" || name == "trtrs") return solve(name == "trtrs");
    return eigh(name == "syevd");
  }

 private:
  using Matrix = FortranMatrix<Real>;

  Real* array(std::size_t place) const { return arguments_.get<Real>(ArrayId{place}); }

  template <class... Parameters>
  void call(Parameters... parameters) const {
    reinterpret_cast<void (*)(Parameters...)>(function_)(parameters...);
  }

  template <class... Matrices>
  int status(const Matrices&... matrices) const {
    return (matrices.has_its_canaries() && ...) ? static_cast<std::int32_t>(info_) : wrote_out_of_bounds;
  }

  // The first call only asks for the length, which a float may have rounded down.
  template <class Caller>
  Matrix with_work(Caller call_with) {
    Real wanted = 1;
    Integer length = -1;
    call_with(&wanted, &length);
    Matrix work(static_cast<std::size_t>(std::nextafter(std::max<Real>(1, wanted), Real(INFINITY))), 1);
    if (info_ == 0) call_with(work.data(), &work.rows);
    return work;
  }

  int cholesky() {
    Matrix a(n_, n_, array(0), on_or_below);
    call("L", &a.rows, a.data(), &a.leading, &info_, one_letter);
    a.copy_to(array(1), n_, n_, on_or_below);
    return status(a);
  }

  int lu() {
    const std::size_t k = std::min(m_, n_);
    Matrix a(m_, n_, array(0));
    std::vector<Integer> pivots(k);
    call(&a.rows, &a.columns, a.data(), &a.leading, pivots.data(), &info_);
    // A singular matrix is factored all the same.
    if (static_cast<std::int32_t>(info_) > 0) info_ = 0;
    a.copy_to(array(2), m_, k, on_or_below);
    for (std::size_t i = 0; i < k; ++i) array(2)[i * k + i] = 1;
    a.copy_to(array(3), k, n_, on_or_above);

    // Pivots count from 1, so narrow ones leave the last word empty.
    std::vector<std::int32_t> halves(2 * k);
    std::memcpy(halves.data(), pivots.data(), k * sizeof(Integer));
    const std::size_t step = pivots.back() == 0 ? 1 : 2;
    std::vector<std::size_t> order(m_);
    std::iota(order.begin(), order.end(), 0);
    std::fill_n(array(1), m_ * m_, 0);
    for (std::size_t i = 0; i < k; ++i) {
      const auto other = static_cast<std::size_t>(halves[i * step]) - 1;
      // With no permutation in it, p fails its own condition.
      if (other >= m_) return status(a);
      std::swap(order[i], order[other]);
    }
    for (std::size_t i = 0; i < m_; ++i) array(1)[order[i] * m_ + i] = 1;
    return status(a);
  }

  int qr() {
    const std::size_t k = std::min(m_, n_);
    Matrix a(m_, n_, array(0));
    Matrix factors(k, 1);
    const Matrix work = with_work([&](Real* space, Integer* length) {
      call(&a.rows, &a.columns, a.data(), &a.leading, factors.data(), space, length, &info_);
    });
    a.copy_to(array(2), k, n_, on_or_above);
    // Q is multiplied out in a wider type, so that only this one routine is judged.
    using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;
    std::vector<Wide> column(m_);
    for (std::size_t j = 0; j < k; ++j) {
      std::ranges::fill(column, 0);
      column[j] = 1;
      for (std::size_t step = j + 1; step-- > 0;) {
        const Real* reflector = &a(0, step);
        Wide product = column[step];
        for (std::size_t i = step + 1; i < m_; ++i) product += reflector[i] * column[i];
        product *= factors(step, 0);
        column[step] -= product;
        for (std::size_t i = step + 1; i < m_; ++i) column[i] -= product * reflector[i];
      }
      for (std::size_t i = 0; i < m_; ++i) array(1)[i * k + j] = static_cast<Real>(column[i]);
    }
    return status(a, factors, work);
  }

  int solve(bool is_triangular) {
    Matrix a(m_, m_, array(0), is_triangular ? on_or_above : everywhere);
    Matrix b(m_, n_, array(1));
    std::vector<Integer> pivots(m_);
    if (is_triangular) {
      call("U", "N", "N", &a.rows, &b.columns, a.data(), &a.leading, b.data(), &b.leading, &info_, one_letter,
           one_letter, one_letter);
    } else {
      call(&a.rows, &b.columns, a.data(), &a.leading, pivots.data(), b.data(), &b.leading, &info_);
    }
    b.copy_to(array(2), m_, n_);
    return status(a, b);
  }

  int eigh(bool divides) {
    Matrix a(n_, n_, array(0), on_or_below);
    Matrix values(n_, 1);
    std::vector<Integer> integers(3 + 5 * n_);
    const Matrix work = with_work([&](Real* space, Integer* length) {
      Integer count = *length < 0 ? -1 : std::ssize(integers);
      if (divides) {
        call("V", "L", &a.rows, a.data(), &a.leading, values.data(), space, length, integers.data(), &count,
             &info_, one_letter, one_letter);
      } else {
        call("V", "L", &a.rows, a.data(), &a.leading, values.data(), space, length, &info_, one_letter,
             one_letter);
      }
    });
    values.copy_to(array(1), n_, 1);
    a.copy_to(array(2), n_, n_);
    return status(a, values, work);
  }

  void* function_;
  const Arguments& arguments_;
  /// The formula's first size and its last.
  std::size_t m_;
  std::size_t n_;
  Integer info_ = 0;
};

}  // namespace

Kernel lapack_kernel(const Binding& binding, void* function) {
  return {.call = [function, name = binding.lapack_routine,
                   element = binding.result.element](const Arguments& given) {
    return element == Element::f32 ? Routine<float>(function, given).run(name)
                                   : Routine<double>(function, given).run(name);
  }};
}

}  // namespace ulpgate
