// A dense matrix is a chosen spectrum between random rotations. A sparse or patterned one keeps its values,
// and gets a dominant diagonal if it has to be regular.
#include <ulpgate/engine/formula/matrix_draws.hpp>

#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate::derived {
namespace {

using enum formula::Structure;
using Way = MatrixFamily::Way;

constexpr double realistic_condition = 10;
constexpr double least_ill_condition = 100;
// As `condition_of` measures it, which for realistic matrices gives less than 5.
constexpr double least_shown_condition = 10;
// A triangle may be the factor of a matrix with the square of its condition number, which double must hold.
constexpr double most_condition_of_a_triangle = 1e6;
constexpr double largest_realistic_value = 4;
// Rotations leave dust where a value should be 0.
constexpr double negligible = 0x1p-60;

template <class Number>
class Drawer {
 public:
  Drawer(const Matrices& matrices, const Range& range, Random& random, Matrix<Number>& a)
      : matrices_(matrices),
        range_(range),
        random_(random),
        a_(a),
        most_condition_(0.5 / matrices.margin()),
        widest_scale_(smallest_normal(range.element) > smallest_normal(Element::f32) ? 4 : 256) {}

  void draw(Way way) {
    if (!matrices_.must_be_regular() && (way == Way::realistic || way == Way::patterned)) return;
    if (matrices_.has(unitary)) {
      draw_unitary(way);
    } else {
      draw_square(way);
      const bool is_scaled = way != Way::realistic && random_.chance(0.5);
      scale_by(is_scaled ? random_.logarithmic(1 / widest_scale_, widest_scale_) : 1,
               way == Way::realistic ? largest_realistic_value : range_.swept.largest);
    }
    if (keeps_to_range()) return;
    // Bounds such as a >= 0 leave no room for a chosen spectrum.
    for (Number& value : a_.values) value = range_.realistic(random_);
    make_regular(random_.uniform(0.1, 1));
    scale_by(1, range_.least_magnitude > 0 || range_.nearest() > 0 ? HUGE_VAL : largest_realistic_value);
  }

 private:
  std::size_t full_rounds() const {
    return 2 * static_cast<std::size_t>(std::bit_width(std::max(a_.rows, a_.columns)));
  }

  double condition_for(Way way) {
    if (way == Way::nearly_singular) return most_condition_;
    if (way != Way::ill_conditioned)
      return random_.logarithmic(1, std::min(realistic_condition, most_condition_));
    return random_.logarithmic(std::min(least_ill_condition, most_condition_), most_condition_);
  }

  void draw_square(Way way) {
    const bool is_ill = way == Way::ill_conditioned || way == Way::nearly_singular;
    if (way == Way::sparse) thin_out();
    if (way == Way::sparse || way == Way::patterned) {
      make_regular(random_.logarithmic(1.0 / 64, 4));
      if (!matrices_.has(dominant) && !matrices_.is_mirrored() && !matrices_.is_triangular()) shuffle_rows();
    } else if (matrices_.has(dominant)) {
      // With no other sign than the diagonal's opposite, it is as nearly singular as it is barely dominant.
      for (Number& value : a_.values)
        value = is_ill ? -std::abs(random_.gaussian()) : gaussian_number<Number>(random_);
      for (std::size_t i = 0; i < a_.rows && is_ill; ++i) a_(i, i) = 1;
      if (way == Way::uneven) spread_scales(widest_scale_);
      make_regular(is_ill ? 1 / condition_for(way) : random_.uniform(0.1, 1));
    } else if (is_ill && matrices_.is_triangular() && !matrices_.is_mirrored() && random_.chance(0.5)) {
      draw_cancelling_triangle(condition_for(way));
    } else {
      draw_dense(condition_for(way));
      const double room = std::sqrt(std::max(most_condition_ / realistic_condition, 1.0));
      const bool is_limited = matrices_.must_be_regular() && !matrices_.has(positive_definite);
      if (way == Way::uneven) spread_scales(is_limited ? std::min(widest_scale_, room) : widest_scale_);
    }
  }

  // Evenly spread in the logarithm, or in one or two clusters, which hold equal values.
  void set_spectrum(double condition) {
    const double large = random_.uniform(0.5, 2);
    const std::size_t kind = random_.below(5);
    std::ranges::fill(a_.values, 0.0);
    for (std::size_t i = 0; i < a_.rows; ++i) {
      const double share =
          static_cast<double>(i) / static_cast<double>(std::max<std::size_t>(a_.rows - 1, 1));
      const std::array powers{share, random_.uniform(0, 1), std::floor(share), std::ceil(share),
                              std::round(share)};
      a_(i, i) = large * std::pow(condition, -(share == 0 || share == 1 ? share : powers[kind]));
    }
  }

  void rotate_both_sides(std::size_t rounds, bool is_mirrored) {
    Random again = random_;
    rotate_rows(a_, rounds, random_);
    a_ = a_.adjoint();
    // A complex symmetric matrix is Q D Q^T.
    const bool conjugates = is_mirrored && matrices_.has(symmetric) && !matrices_.has(hermitian);
    for (Number& value : a_.values) value = conjugates ? conjugate(value) : value;
    rotate_rows(a_, rounds, is_mirrored ? again : random_);
    a_ = a_.adjoint();
  }

  void draw_dense(double condition) {
    const bool is_factor = matrices_.is_triangular() && !matrices_.is_mirrored();
    set_spectrum(is_factor ? std::pow(std::min(condition, most_condition_of_a_triangle), 2) : condition);
    for (std::size_t i = 0; i < a_.rows && !is_factor && !matrices_.has(positive_definite); ++i)
      a_(i, i) *= random_.sign();
    rotate_both_sides(matrices_.is_triangular() && !is_factor ? 0 : full_rounds(),
                      is_factor || matrices_.is_mirrored());
    if (!is_factor) return;
    factor_definite(a_);
    for (std::size_t i = 0; i < a_.rows; ++i) {
      const Number phase = phase_of(gaussian_number<Number>(random_));
      for (Number& value : a_.row(i)) value *= phase;
    }
    if (matrices_.has(lower)) a_ = a_.adjoint();
  }

  // A factor's condition lies in the scales of its rows, which harm no method. This one has an even diagonal,
  // and the values beside it make its inverse grow from column to column, as Kahan's matrix does.
  void draw_cancelling_triangle(double condition) {
    constexpr int steps_an_octave = 16;
    constexpr int least_octave = -16;
    const bool has_one_sign = random_.chance(0.5);
    Matrix<Number> unscaled(a_.rows, a_.columns);
    for (std::size_t i = 0; i < a_.rows; ++i) {
      const Number diagonal = unscaled(i, i) =
          phase_of(gaussian_number<Number>(random_)) * random_.uniform(1, 2);
      for (Number& value : unscaled.row(i).subspan(i + 1))
        value = has_one_sign ? -diagonal * random_.uniform(0.5, 1) : gaussian_number<Number>(random_);
    }
    const auto is_within_at = [&](int step) {
      const double scale = std::exp2(static_cast<double>(step) / steps_an_octave);
      a_ = unscaled;
      for (std::size_t i = 0; i < a_.rows; ++i) {
        for (Number& value : a_.row(i).subspan(i + 1)) value *= scale;
      }
      return condition_of(a_) <= condition;
    };
    is_within_at(bisect(least_octave * steps_an_octave, (std::ilogb(condition) / 2 + 1) * steps_an_octave,
                        is_within_at)
                     .inside);
    if (matrices_.has(lower)) a_ = a_.adjoint();
  }

  // A sparse one is a permutation with signs, or a few rotations of one.
  void draw_unitary(Way way) {
    std::ranges::fill(a_.values, 0.0);
    for (std::size_t i = 0; i < std::min(a_.rows, a_.columns); ++i) a_(i, i) = random_.sign();
    rotate_both_sides(way == Way::sparse ? random_.below(2) : full_rounds(), matrices_.is_mirrored());
    if (!matrices_.is_mirrored()) shuffle_rows();
  }

  // A band, which may be the diagonal alone, or values here and there.
  void thin_out() {
    const std::size_t band = random_.pick<std::size_t>({0, 1, 1, 2, random_.below(a_.rows), a_.rows});
    for (std::size_t i = 0; i < a_.rows; ++i) {
      for (std::size_t j = 0; j < a_.columns; ++j) {
        const bool is_left_out = band == a_.rows && i != j && random_.chance(0.8);
        if (std::max(i, j) - std::min(i, j) > band || is_left_out) a_(i, j) = 0;
      }
    }
  }

  void make_regular(double excess) {
    matrices_.mirror_and_clear(a_);
    for (std::size_t i = 0; i < std::min(a_.rows, a_.columns) && matrices_.must_be_regular(); ++i) {
      const double sum = a_.sum_beside_diagonal(i);
      const double least = sum * (1 + std::max(excess, 2 * matrices_.margin()));
      // Whole numbers stay whole.
      const double size = std::max(sum == std::floor(sum) ? std::ceil(least) : least, std::abs(a_(i, i)));
      a_(i, i) = (matrices_.has(positive_definite) ? Number(1) : phase_of(a_(i, i))) * (size > 0 ? size : 1);
    }
  }

  void shuffle_rows() {
    if (random_.chance(0.5)) return;
    for (std::size_t i = a_.rows; i > 1; --i) a_.swap_rows(i - 1, random_.below(i));
  }

  void spread_scales(double widest) {
    std::vector<double> of_rows(a_.rows);
    for (double& scale : of_rows) scale = random_.logarithmic(1 / widest, 1);
    for (std::size_t j = 0; j < a_.columns; ++j) {
      const double of_column = matrices_.is_mirrored() ? of_rows[j] : random_.logarithmic(1 / widest, 1);
      for (std::size_t i = 0; i < a_.rows; ++i) a_(i, j) *= of_rows[i] * of_column;
    }
  }

  // By a power of two, which keeps every structure.
  void scale_by(double factor, double most) {
    const double largest = largest_of(a_.values);
    factor = std::min(factor, std::min(most, range_.farthest()) / largest);
    if (!(factor > 0)) return;
    const double power = std::ldexp(1.0, std::ilogb(factor));
    for (Number& value : a_.values)
      value = std::abs(value) < negligible * largest ? Number(0) : value * power;
  }

  bool keeps_to_range() {
    matrices_.mirror_and_clear(a_);
    const auto holds = [&](Number value) {
      return range_.holds(std::real(value)) || (value == 0.0 && matrices_.is_triangular());
    };
    return std::ranges::all_of(a_.values, holds);
  }

  const Matrices& matrices_;
  const Range& range_;
  Random& random_;
  Matrix<Number>& a_;
  double most_condition_;
  double widest_scale_;
};

template <class Number>
bool is_drawn_so(const Matrices& matrices, Way way, const Matrix<Number>& a) {
  if (way == Way::sparse) {
    const auto zeros = static_cast<std::size_t>(std::ranges::count(a.values, Number(0)));
    return zeros > (matrices.is_triangular() ? a.rows * (a.rows - 1) / 2 : 0);
  }
  if (matrices.has(unitary)) return false;
  std::vector<double> of_rows;
  of_rows.reserve(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) of_rows.push_back(largest_of(a.row(i)));
  if (way == Way::uneven) return std::ranges::max(of_rows) > 4 * std::ranges::min(of_rows);
  if (way == Way::patterned) {
    for (std::size_t i = 0; i < a.rows; ++i) {
      if (2 * of_rows[i] <= a.sum_beside_diagonal(i) + std::abs(a(i, i))) return false;
    }
    return true;
  }
  const double near_the_limit = std::pow(matrices.margin(), -0.5);
  return condition_of(a) >
         std::max(least_shown_condition, way == Way::nearly_singular ? near_the_limit / 16 : 0);
}

}  // namespace

std::span<const MatrixFamily> matrix_families() {
  static constexpr std::array<MatrixFamily, 5> all{{{Way::nearly_singular, "nearly singular"},
                                                    {Way::ill_conditioned, "ill-conditioned"},
                                                    {Way::sparse, "banded or sparse"},
                                                    {Way::uneven, "uneven scales"},
                                                    {Way::patterned, "dominant entries"}}};
  return all;
}

void draw_matrices(const Matrices& matrices, Way way, const Range& range, Random& random,
                   std::span<double> values) {
  matrices.all_of(values, [&](auto& a, std::size_t) {
    Drawer(matrices, range, random, a).draw(way);
    return true;
  });
}

void multiply_by(const Matrices& matrices, std::span<const double> values, std::span<double> columns) {
  matrices.all_of(values, [&]<class Number>(const Matrix<Number>& a, std::size_t first) {
    const std::size_t count = columns.size() * a.rows / values.size();
    // Two doubles may be read as a complex number.
    const std::span block(reinterpret_cast<Number*>(columns.data() + first / a.rows * count), a.rows * count);
    const std::vector<Number> solution(block.begin(), block.end());
    std::ranges::fill(block, 0.0);
    for (std::size_t i = 0; i < a.rows; ++i) {
      for (std::size_t p = 0; p < a.rows; ++p) {
        for (std::size_t j = 0; j < count; ++j) block[i * count + j] += a(i, p) * solution[p * count + j];
      }
    }
    return true;
  });
}

bool shows(const Matrices& matrices, Way way, std::span<const double> values) {
  bool is_shown = false;
  matrices.all_of(values, [&](const auto& a, std::size_t) {
    is_shown = is_drawn_so(matrices, way, a);
    return false;
  });
  return is_shown;
}

}  // namespace ulpgate::derived
