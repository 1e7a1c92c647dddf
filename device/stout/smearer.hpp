// Whole steps of stout smearing on a gauge field, on the CPU or a GPU.
#pragma once

#include <memory>

#include <ulpgate/core/gauge_field.hpp>
#include <ulpgate/core/stream.hpp>
#include <ulpgate/device/common/target.hpp>

namespace ulpgate::stout {

/// Smears one field of SU(3) links, [t][z][y][x][4 directions][3][3][re, im], step after step. The caller's
/// array must outlive it, and holds the smeared field only after `fetch`.
class Smearer {
 public:
  virtual ~Smearer() = default;
  /// Staples, projection, exponential and product. For |rho| <= 1, each entry is within 8 eps of 1 + 6 |rho|.
  /// With `spatial`, only the spatial links change, and only their staples count.
  virtual void step(double rho, bool spatial) = 0;
  /// Re tr / 3 of the field as it is now, averaged over all sites and all six planes.
  virtual void plaquette(double* mean) = 0;
  virtual void fetch() = 0;
};

/// Works in place, with four time slices of its own, and with OpenMP threads on a large lattice.
std::unique_ptr<Smearer> simd_smearer(const Lattice& lattice, double* links, Target target = best_target());

#ifdef ULPGATE_HAS_CUDA
/// `links` and `mean` are device pointers, and calls only enqueue work on `stream`. It keeps two copies of
/// the field on the device, and takes up to 2^31 sites.
std::unique_ptr<Smearer> cuda_smearer(const Lattice& lattice, double* links, Stream stream);
#endif

}  // namespace ulpgate::stout
