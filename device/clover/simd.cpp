// The clover kernels for each Highway target, with one site a lane.
#include <algorithm>

#include <ulpgate/device/clover/storage.hpp>
#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/device/common/dispatch.hpp>
#include <ulpgate/device/common/prefetch.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/device/clover/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::clover::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#include <ulpgate/device/common/complex-inl.hpp>
#include <ulpgate/device/common/lanes-inl.hpp>

#include <ulpgate/device/clover/site-inl.hpp>
#include <ulpgate/device/clover/tiles-inl.hpp>

#include <ulpgate/device/clover/invert-inl.hpp>
#include <ulpgate/device/clover/lookahead-inl.hpp>

// With a constant stride each value's place is part of its instruction, which frees registers and issue
// slots.
template <class Stored, class Void>
HWY_INLINE Cursor<Stored> at_fastest_stride(BasicField<Void> field, Content content, std::size_t first) {
  field.stride = fastest_cpu_stride;
  return cursor_at<Stored>(field, content, first);
}

template <bool Inverse, class Stored>
HWY_NOINLINE void twist_whole_vector(std::size_t first, Working<Stored> a, const ConstField& clover,
                                     const ConstField& inverse, const ConstField& psi, const Field& out) {
  using L = SimdLanes<Working<Stored>>;
  twist_site<L, Inverse>(a, at_fastest_stride<const Stored>(clover, Content::clover, first),
                         at_fastest_stride<const Stored>(inverse, Content::clover, first),
                         at_fastest_stride<const Stored>(psi, Content::spinors, first),
                         at_fastest_stride<Stored>(out, Content::spinors, first),
                         Lookahead<L, Inverse, Stored>(first, clover, inverse, psi, out));
}

template <bool Inverse, class Stored>
HWY_NOINLINE void twist_any_vector(std::size_t first, std::size_t count, Working<Stored> a,
                                   const ConstField& clover, const ConstField& inverse, const ConstField& psi,
                                   const Field& out) {
  using L = SimdLanes<Working<Stored>>;
  const Tile<L, Content::clover, const Stored> own_clover(clover, first, count);
  const Tile<L, Content::spinors, const Stored> own_psi(psi, first, count);
  Tile<L, Content::spinors, Stored> own_out(out, first, count);
  if constexpr (Inverse) {
    const Tile<L, Content::clover, const Stored> own_inverse(inverse, first, count);
    twist_site<L, true>(a, own_clover.cursor(), own_inverse.cursor(), own_psi.cursor(), own_out.cursor(),
                        [] {});
  } else {
    twist_site<L, false>(a, own_clover.cursor(), own_clover.cursor(), own_psi.cursor(), own_out.cursor(),
                         [] {});
  }
}

template <bool Inverse, class Stored>
void twist_sites(std::size_t n, double a, ConstField clover, ConstField inverse, ConstField psi, Field out) {
  using L = SimdLanes<Working<Stored>>;
  const auto twist = static_cast<Working<Stored>>(a);
  const bool have_fastest_stride = clover.stride == fastest_cpu_stride &&
                                   inverse.stride == fastest_cpu_stride && psi.stride == fastest_cpu_stride &&
                                   out.stride == fastest_cpu_stride;
  for_each_vector<L>(n, [&](std::size_t first, std::size_t count) HWY_ATTR {
    if constexpr (L::count > 1) {
      if (have_fastest_stride && count == L::count)
        return twist_whole_vector<Inverse, Stored>(first, twist, clover, inverse, psi, out);
    }
    twist_any_vector<Inverse, Stored>(first, count, twist, clover, inverse, psi, out);
  });
}

template <class Real>
HWY_NOINLINE void invert_sites(std::size_t n, Real a, ConstField clover, Field inverse,
                               std::int32_t* status) {
  using L = SimdLanes<Real>;
  for_each_vector<L>(n, [&](std::size_t first, std::size_t count) HWY_ATTR {
    const Tile<L, Content::clover, const Real> own_clover(clover, first, count);
    Tile<L, Content::clover, Real> own_inverse(inverse, first, count);
#pragma GCC unroll 1
    for (std::size_t block = 0; block < blocks; ++block) {
      Real singular[L::count];
      L::store(invert_block<L>(a, own_clover.cursor(), own_inverse.cursor(), block), singular);
      for (std::size_t i = 0; i < count; ++i)
        status[(first + i) * blocks + block] = static_cast<std::int32_t>(singular[i]);
    }
  });
}

template <Content What, class From, class To>
HWY_NOINLINE void recode_vector(const Cursor<const From>& from, const Cursor<To>& to, float norm) {
  recode_site<SimdLanes<float>, What>(from, to, norm);
}

template <Content What, class From, class To>
HWY_NOINLINE void convert_sites(std::size_t n, ConstField from, Field to, float norm) {
  using L = SimdLanes<float>;
  for_each_vector<L>(n, [&](std::size_t first, std::size_t count) HWY_ATTR {
    if constexpr (is_coded<From> == is_coded<To>) {
      for (std::size_t site = first; site < first + count; ++site)
        copy_site(What, cursor_at<const From>(from, What, site), cursor_at<To>(to, What, site));
    } else {
      const Tile<L, What, const From, const std::conditional_t<is_coded<From>, From, float>> own_from(
          from, first, count);
      Tile<L, What, To, std::conditional_t<is_coded<To>, To, float>> own_to(to, first, count);
      recode_vector<What>(own_from.cursor(), own_to.cursor(), norm);
    }
  });
}

class SimdKernels final : public Kernels {
 public:
  void twist(std::size_t n, double a, ConstField clover, ConstField psi, Field out) const override {
    with_storage({clover, psi, out},
                 [&]<class Stored>(Stored) { twist_sites<false, Stored>(n, a, clover, clover, psi, out); });
  }

  void twist_inverse(std::size_t n, double a, ConstField clover, ConstField inverse, ConstField psi,
                     Field out) const override {
    with_storage({clover, inverse, psi, out},
                 [&]<class Stored>(Stored) { twist_sites<true, Stored>(n, a, clover, inverse, psi, out); });
  }

  void invert(std::size_t n, double a, ConstField clover, Field inverse,
              std::int32_t* status) const override {
    with_floating_storage({clover, inverse}, [&]<class Real>(Real) {
      invert_sites(n, static_cast<Real>(a), clover, inverse, status);
    });
  }

  void convert(std::size_t n, Content content, ConstField from, Field to,
               std::optional<float> norm) const override {
    with_storage({from}, [&]<class From>(From) {
      with_storage({to}, [&]<class To>(To) {
        (content == Content::spinors
             ? convert_sites<Content::spinors, From, To>
             : convert_sites<Content::clover, From, To>)(n, from, to, norm.value_or(-1));
      });
    });
  }
};

const Kernels& kernels() {
  static const SimdKernels instance;
  return instance;
}

}  // namespace ulpgate::clover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::clover {

const Kernels& simd_kernels(Target target) { return ULPGATE_FOR_TARGET(target, kernels)(); }

}  // namespace ulpgate::clover
#endif
