// The stout kernels for each Highway target, with one item a lane.
#include <algorithm>

#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/device/common/dispatch.hpp>
#include <ulpgate/device/common/prefetch.hpp>
#include <ulpgate/device/stout/kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/device/stout/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::stout::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#include <ulpgate/device/common/complex-inl.hpp>
#include <ulpgate/device/common/items-inl.hpp>
#include <ulpgate/device/common/lanes-inl.hpp>

#include <ulpgate/device/stout/series-inl.hpp>
#include <ulpgate/device/stout/short_series-inl.hpp>
#include <ulpgate/device/stout/site-inl.hpp>
#include <ulpgate/device/stout/triples-inl.hpp>

template <class Real>
class SimdKernels final : public Kernels<Real> {
  using L = SimdLanes<Real>;
  using Vector = typename L::Vector;

 public:
  void coefficients(std::size_t n, const Real* c0, const Real* c1, Coefficients<Real> out) const override {
    for_each_chunk(n, [&](std::size_t first, std::size_t last) HWY_ATTR {
      if constexpr (L::count > 1) {
        first = out.b1 != nullptr ? whole_vectors<true>(first, last, c0, c1, out)
                                  : whole_vectors<false>(first, last, c0, c1, out);
      }
      for (; first < last; first += L::count) {
        const std::size_t count = std::min(L::count, last - first);
        Vector own_c0[1];
        Vector own_c1[1];
        load_items<L>(c0 + first, count, own_c0);
        load_items<L>(c1 + first, count, own_c1);
        some_items(first, count, own_c0[0], own_c1[0], out);
      }
    });
  }

  void from_matrices(std::size_t n, const Real* q, const Real* q2, Coefficients<Real> out) const override {
    for_each_chunk(n, [&](std::size_t first, std::size_t last) HWY_ATTR {
      for (; first < last; first += L::count) {
        const std::size_t count = std::min(L::count, last - first);
        Matrix<L> own_q;
        Matrix<L> own_q2;
        load_items<L>(q + 18 * first, count, own_q);
        load_items<L>(q2 + 18 * first, count, own_q2);
        Vector c0;
        Vector c1;
        invariants<L>(own_q, own_q2, c0, c1);
        some_items(first, count, c0, c1, out);
      }
    });
  }

  void exp(std::size_t n, const Real* q, Real* u) const override {
    for_each_chunk(n, [&](std::size_t first, std::size_t last) HWY_ATTR {
      for (; first < last; first += L::count) {
        const std::size_t count = std::min(L::count, last - first);
        Matrix<L> own_q;
        Matrix<L> own_u;
        load_items<L>(q + 18 * first, count, own_q);
        exponentiate<L>(own_q, own_u);
        store_items<L>(own_u, count, u + 18 * first);
      }
    });
  }

 private:
  /// Returns where the tail begins.
  template <bool Derivatives>
  static HWY_NOINLINE std::size_t whole_vectors(std::size_t first, std::size_t last, const Real* c0,
                                                const Real* c1, const Coefficients<Real> out) {
    // On a small input, which is in the cache, prefetching only takes time.
    const bool is_large = last - first == chunk_items;
    for (; first + L::count <= last; first += L::count) {
      store_coefficients<L, Derivatives>(
          Triples<L>::load(c0 + first), Triples<L>::load(c1 + first),
          out, [=](const Complex<L>(&triple)[3], Real* array) __attribute__((always_inline)) HWY_ATTR {
            if (is_large) prefetch_later_items<L, 6>(array + 6 * first);
            Triples<L>::store(triple, array + 6 * first);
          });
    }
    return first;
  }

  static HWY_NOINLINE void some_items(std::size_t first, std::size_t count, const Vector& c0,
                                      const Vector& c1, const Coefficients<Real>& out) {
    const auto store = [=](const Complex<L>(&triple)[3], Real* array) HWY_ATTR {
      Vector values[6];
      flatten<L>(triple, values);
      store_items<L>(values, count, array + 6 * first);
    };
    if (out.b1 != nullptr) {
      store_coefficients<L, true>(c0, c1, out, store);
    } else {
      store_coefficients<L, false>(c0, c1, out, store);
    }
  }
};

template <class Real>
const Kernels<Real>& kernels() {
  static const SimdKernels<Real> instance;
  return instance;
}

}  // namespace ulpgate::stout::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::stout {

template <class Real>
const Kernels<Real>& simd_kernels(Target target) {
  return ULPGATE_FOR_TARGET(target, kernels<Real>)();
}

template const Kernels<double>& simd_kernels(Target);
template const Kernels<float>& simd_kernels(Target);

}  // namespace ulpgate::stout
#endif
