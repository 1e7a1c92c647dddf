// GTR+Gamma likelihood. A vector is [n][4 rates][4], and with a count k it stands for x * 2^(-256 k).
// Arrays need only their element's alignment, and outputs must not overlap inputs.
// The input of each worst known error is in fixtures/cases/worst_cases.json.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <ulpgate/core/stream.hpp>
#include <ulpgate/device/common/target.hpp>

namespace ulpgate::phylo {

inline constexpr std::size_t states = 4;
inline constexpr std::size_t rates = 4;
inline constexpr std::size_t site_size = states * rates;
inline constexpr std::size_t tip_codes = 16;
inline constexpr double scaling_threshold = 0x1p-256;
inline constexpr double scaling_factor = 0x1p256;

/// One count for each site, one for each rate of each site, or only a weighted total ("fast scaling").
enum class Counting { per_site, per_rate, total };

/// An inner node's vector and counts, or a tip's codes and the 16 x 4 table of what they stand for.
struct Child {
  const double* vector = nullptr;
  /// Null where there are no counts.
  const std::int32_t* scale = nullptr;
  const std::uint8_t* codes = nullptr;
  const double* tips = nullptr;

  static Child inner(const double* vector, const std::int32_t* scale = nullptr) { return {vector, scale}; }
  static Child tip(const std::uint8_t* codes, const double* tips) { return {nullptr, nullptr, codes, tips}; }
};

struct Parent {
  Counting counting = Counting::per_site;
  double* vector = nullptr;
  std::int32_t* scale = nullptr;
  /// For `Counting::total`: `*total` becomes the sum of weight times rescales, a whole number.
  const std::int32_t* weights = nullptr;
  double* total = nullptr;
};

/// Q = U diag(-lambda) U^-1, and the four rates.
struct Spectrum {
  const double* u;
  const double* u_inverse;
  const double* lambda;
  const double* rates;
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  // The state basis: vectors hold probabilities, as in libpll and BEAGLE.

  /// p[n][4 rates][4][4], within 8 eps of the formula on absolute values. Worst known: 2.7.
  virtual void pmatrix(std::size_t n, Spectrum spectrum, const double* t, double* p) const = 0;
  /// Within 8 eps of each value. Rescales as often as it takes. Worst known: 4.4.
  virtual void partials(std::size_t n, const double* p_left, const double* p_right, Child left, Child right,
                        Parent parent) const = 0;
  /// Within 16 eps of its scale at any n. Only `x1` may be a tip. Worst known: 1.6.
  virtual void edge_likelihood(std::size_t n, const double* frequencies, const double* p, Child x1, Child x2,
                               Counting counting, const std::int32_t* weights, double* lnl) const = 0;

  // The eigen basis: vectors are signed coordinates in Q's eigenvectors, as in RAxML.

  /// Within 8 eps of the formula on absolute values. Worst known: 4.9.
  virtual void newview(std::size_t n, const double* ev, const double* left, const double* right, Child x1,
                       Child x2, Parent x3) const = 0;
  /// Within 16 eps of its scale at any n. Only `x1` may be a tip. Worst known: 1.7.
  virtual void evaluate(std::size_t n, const double* d, Child x1, Child x2, const std::int32_t* weights,
                        double* lnl) const = 0;
  /// Each product is correctly rounded.
  virtual void sum(std::size_t n, Child x1, Child x2, double* table) const = 0;
  /// The first and second derivatives of lnL by `*lz`, within 16 eps of their scales at any n.
  /// Worst known: 2.9.
  virtual void derivatives(std::size_t n, const double* lambda, const double* category_rates,
                           const double* lz, const double* table, const std::int32_t* weights,
                           double* first_and_second) const = 0;
};

/// On host pointers, with OpenMP threads for large inputs.
const Kernels& simd_kernels(Target target = best_target());

#ifdef ULPGATE_HAS_CUDA
/// Every pointer is a device pointer, results included, and calls only enqueue work on `stream`.
/// The object owns a little scratch memory, so it must outlive that work.
std::unique_ptr<Kernels> cuda_kernels(Stream stream);
#endif

}  // namespace ulpgate::phylo
