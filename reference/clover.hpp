// What the clover operations mean for one site, in any number type.
#pragma once

#include <ulpgate/reference/matrix.hpp>

namespace ulpgate::reference {

template <class Real>
using CloverBlock = Matrix<Real, 6>;
/// [spin][colour]
template <class Real>
using Spinor = std::array<Complex<Real>, 12>;

/// Calls `visit(row, column, index)` for each stored entry of a block. Those on the diagonal are real.
template <class Visitor>
void for_each_stored_entry(Visitor visit) {
  std::size_t index = 6;
  for (std::size_t column = 0; column < 6; ++column) {
    visit(column, column, column);
    for (std::size_t row = column + 1; row < 6; ++row, index += 2) visit(row, column, index);
  }
}

template <class Real>
CloverBlock<Real> unpack_block(const Real* packed) {
  CloverBlock<Real> block;
  for_each_stored_entry([&](std::size_t row, std::size_t column, std::size_t index) {
    block(row, column) = {packed[index], row == column ? Real(0) : packed[index + 1]};
    block(column, row) = block(row, column).conjugate();
  });
  return block;
}

template <class Real>
void pack_block(const CloverBlock<Real>& block, Real* packed) {
  for_each_stored_entry([&](std::size_t row, std::size_t column, std::size_t index) {
    packed[index] = block(row, column).re;
    if (row != column) packed[index + 1] = block(row, column).im;
  });
}

/// R, which takes a spinor to the chiral basis.
inline constexpr int chiral_rotation[4][4] = {{0, -1, 0, -1}, {1, 0, 1, 0}, {0, -1, 0, 1}, {1, 0, -1, 0}};

template <class Real>
Spinor<Real> rotate(const Spinor<Real>& x, bool transposed) {
  Spinor<Real> y;
  for (std::size_t at = 0; at < 12; ++at) {
    for (std::size_t spin = 0; spin < 4; ++spin) {
      const int entry = transposed ? chiral_rotation[spin][at / 3] : chiral_rotation[at / 3][spin];
      if (entry != 0) y[at] = entry > 0 ? y[at] + x[3 * spin + at % 3] : y[at] - x[3 * spin + at % 3];
    }
  }
  return y;
}

/// (blocks + i a Gamma) x in the chiral basis, from two packed blocks.
template <class Real>
Spinor<Real> apply_blocks(const Real* packed, const Real& a, const Spinor<Real>& x) {
  Spinor<Real> y;
  for (std::size_t half = 0; half < 2; ++half) {
    const CloverBlock<Real> block =
        unpack_block(packed + 36 * half).plus_identity({Real(0), half == 0 ? a : Real(-a)});
    for (std::size_t at = 0; at < 36; ++at) y[6 * half + at / 6] += block.entries[at] * x[6 * half + at % 6];
  }
  return y;
}

/// R^T B (A + i a Gamma) R psi / 2, where a null B is the identity.
template <class Real>
Spinor<Real> twist(const Real& a, const Real* clover, const Real* inverse, const Spinor<Real>& psi) {
  Spinor<Real> chiral = apply_blocks(clover, a, rotate(psi, false));
  if (inverse != nullptr) chiral = apply_blocks(inverse, Real(0), chiral);
  Spinor<Real> out = rotate(chiral, true);
  for (Complex<Real>& entry : out) entry = entry * Real(0.5);
  return out;
}

/// (A^2 + a^2)^-1 by Gauss and Jordan. The matrix is positive definite, so no pivoting is needed.
template <class Real>
CloverBlock<Real> invert_block(const Real& a, const CloverBlock<Real>& block) {
  CloverBlock<Real> m = (block * block).plus_identity({a * a, Real(0)});
  for (std::size_t k = 0; k < 6; ++k) {
    const Real reciprocal = Real(1) / m(k, k).re;
    m(k, k) = {Real(1), Real(0)};
    for (std::size_t j = 0; j < 6; ++j) m(k, j) = m(k, j) * reciprocal;
    for (std::size_t i = 0; i < 6; ++i) {
      if (i == k) continue;
      const Complex<Real> factor = m(i, k);
      m(i, k) = {};
      for (std::size_t j = 0; j < 6; ++j) m(i, j) = m(i, j) - factor * m(k, j);
    }
  }
  return m;
}

}  // namespace ulpgate::reference
