// The scales that errors are measured against, in double precision.
#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

#include <ulpgate/properties/clover/arrays.hpp>
#include <ulpgate/reference/clover.hpp>

namespace ulpgate::clover {
namespace {

using Moduli = std::array<double, 12>;

double modulus(double re, double im) {
  const double square = re * re + im * im;
  return square > 1e-290 && square < 1e290 ? std::sqrt(square) : std::hypot(re, im);
}

Moduli through_blocks(const SiteValues<>& packed, double a, const Moduli& x) {
  Moduli y{};
  for (std::size_t first = 0; first < 12; first += 6) {
    const double* block = &packed[6 * first];
    reference::for_each_stored_entry([&](std::size_t row, std::size_t column, std::size_t index) {
      const double size =
          row == column ? std::abs(block[index]) + std::abs(a) : modulus(block[index], block[index + 1]);
      y[first + row] += size * x[first + column];
      if (row != column) y[first + column] += size * x[first + row];
    });
  }
  return y;
}

Moduli through_rotation(const Moduli& x, bool transposed) {
  Moduli y{};
  for (std::size_t at = 0; at < 12; ++at) {
    for (std::size_t spin = 0; spin < 4; ++spin) {
      if ((transposed ? reference::chiral_rotation[spin][at / 3]
                      : reference::chiral_rotation[at / 3][spin]) != 0)
        y[at] += x[3 * spin + at % 3];
    }
  }
  return y;
}

}  // namespace

TwistScales scales_of(const TwistArrays& arrays, Item item) {
  TwistScales scales;
  const auto stage = [&](const Moduli& x) {
    scales.largest_stage = std::max(scales.largest_stage, largest_magnitude(x));
    return x;
  };
  const SiteValues<> psi = arrays.psi.decoded(item);
  Moduli x{};
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = modulus(psi[2 * i], psi[2 * i + 1]);
  x = stage(
      through_blocks(arrays.clover.decoded(item), item[arrays.a][0], stage(through_rotation(x, false))));
  if (arrays.inverse) {
    const SiteValues<> inverse = arrays.inverse->decoded(item);
    Moduli ones{};
    ones.fill(1);
    scales.inverse_norm = largest_magnitude(through_blocks(inverse, 0, ones));
    x = stage(through_blocks(inverse, 0, x));
  }
  scales.result = largest_magnitude(stage(through_rotation(x, true))) / 2;
  return scales;
}

// From A's eigenvalues, whose errors are far smaller than those of A^2's would be.
Conditioning::Conditioning(Values block, double a) {
  using Matrix = Eigen::Matrix<std::complex<double>, 6, 6>;
  Matrix lower = Matrix::Zero();
  reference::for_each_stored_entry([&](std::size_t row, std::size_t column, std::size_t index) {
    lower(static_cast<Eigen::Index>(row), static_cast<Eigen::Index>(column)) = {
        block[index], row == column ? 0 : block[index + 1]};
  });
  const Eigen::Matrix<double, 6, 1> sizes =
      Eigen::SelfAdjointEigenSolver<Matrix>(lower, Eigen::EigenvaluesOnly).eigenvalues().cwiseAbs();
  const auto shifted_square = [a](long double size) { return size * size + static_cast<long double>(a) * a; };
  least = shifted_square(sizes.minCoeff());
  most = shifted_square(sizes.maxCoeff());
}

bool has_zero_row(Values block) {
  std::array<bool, 6> filled{};
  reference::for_each_stored_entry([&](std::size_t row, std::size_t column, std::size_t index) {
    if (block[index] != 0 || (row != column && block[index + 1] != 0)) filled[row] = filled[column] = true;
  });
  return std::ranges::count(filled, false) > 0;
}

}  // namespace ulpgate::clover
