// The likelihood kernels for each Highway target, with a site's 16 values across the lanes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <tuple>

#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/device/common/dispatch.hpp>
#include <ulpgate/device/common/prefetch.hpp>
#include <ulpgate/device/phylo/repeats.hpp>
#include <ulpgate/device/phylo/site.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/device/phylo/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::phylo::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#include <ulpgate/device/phylo/lanes-inl.hpp>

#include <ulpgate/device/phylo/combine-inl.hpp>
#include <ulpgate/device/phylo/pmatrix-inl.hpp>
#include <ulpgate/device/phylo/reduce-inl.hpp>
#include <ulpgate/device/phylo/repeats-inl.hpp>

class SimdKernels final : public Kernels {
 public:
  void pmatrix(std::size_t n, Spectrum spectrum, const double* t, double* p) const override {
    for_each_chunk(n, [&](std::size_t first, std::size_t last) HWY_ATTR {
      transition_matrices(last - first, spectrum, t + first, p + first * rates * states * states);
    });
  }

  void partials(std::size_t n, const double* p_left, const double* p_right, Child left, Child right,
                Parent parent) const override {
    combine(n, p_left, p_right, left, right, Unchanged(), parent);
  }

  void edge_likelihood(std::size_t n, const double* frequencies, const double* p, Child x1, Child x2,
                       Counting counting, const std::int32_t* weights, double* lnl) const override {
    double repeated[site_size];
    for (std::size_t l = 0; l < site_size; ++l) repeated[l] = frequencies[l % states];
    log_likelihood(n, repeated, Matrices(p), x1, x2, counting, weights, lnl);
  }

  void newview(std::size_t n, const double* ev, const double* left, const double* right, Child x1, Child x2,
               Parent x3) const override {
    const Matrices transposed_for_every_rate(ev, 0, 1, states);
    combine(n, left, right, x1, x2, transposed_for_every_rate, x3);
  }

  void evaluate(std::size_t n, const double* d, Child x1, Child x2, const std::int32_t* weights,
                double* lnl) const override {
    log_likelihood(n, d, Unchanged(), x1, x2, Counting::per_site, weights, lnl);
  }

  void sum(std::size_t n, Child x1, Child x2, double* table) const override {
    for_each_chunk(n, [&](std::size_t first, std::size_t last) HWY_ATTR {
      with_sites(x1, Unchanged(), [&](const auto& left) HWY_ATTR {
        with_sites(x2, Unchanged(), [&](const auto& right) HWY_ATTR {
          for (std::size_t site = first; site < last; ++site) {
            prefetch_later_site(table + site * site_size);
            store_site(left[site] * right[site], table + site * site_size);
          }
        });
      });
    });
  }

  void derivatives(std::size_t n, const double* lambda, const double* category_rates, const double* lz,
                   const double* table, const std::int32_t* weights,
                   double* first_and_second) const override {
    double moments[3][site_size];
    for (std::size_t l = 0; l < site_size; ++l) {
      const double mu = lambda[l % states] * category_rates[l / states];
      moments[0][l] = std::exp(mu * *lz);
      moments[1][l] = moments[0][l] * mu;
      moments[2][l] = moments[1][l] * mu;
    }
    sum_chunks<2>(n, first_and_second, [&](std::size_t first, std::size_t last) HWY_ATTR {
      return sum_derivatives(first, last, moments, table, weights);
    });
  }
};

const Kernels& kernels() {
  static const SimdKernels instance;
  return instance;
}

const RepeatKernels& repeat_kernels() {
  static const SimdRepeatKernels instance;
  return instance;
}

}  // namespace ulpgate::phylo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::phylo {

const Kernels& simd_kernels(Target target) { return ULPGATE_FOR_TARGET(target, kernels)(); }

const RepeatKernels& simd_repeat_kernels(Target target) {
  return ULPGATE_FOR_TARGET(target, repeat_kernels)();
}

}  // namespace ulpgate::phylo
#endif
