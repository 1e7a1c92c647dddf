// Draws matrices that have a required structure, from well to badly conditioned.
#pragma once

#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// A way to choose a matrix, which is also a region.
struct MatrixFamily {
  enum class Way { realistic, ill_conditioned, nearly_singular, uneven, sparse, patterned };

  Way way;
  const char* name;
};

/// All but the realistic one, which belongs to the Gaussian region.
std::span<const MatrixFamily> matrix_families();

/// `values` already follow a pattern, of which some ways keep a part.
void draw_matrices(const Matrices& matrices, MatrixFamily::Way way, const Range& range, Random& random,
                   std::span<double> values);

/// Replaces each block of `columns` by its product with the matrix of the same place in the batch.
void multiply_by(const Matrices& matrices, std::span<const double> values, std::span<double> columns);

/// Whether the first matrix is like those that are drawn in this way.
bool shows(const Matrices& matrices, MatrixFamily::Way way, std::span<const double> values);

}  // namespace ulpgate::derived
