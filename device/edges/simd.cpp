// The edges kernels for each Highway target, by binary search.
#include <ulpgate/device/common/dispatch.hpp>
#include <ulpgate/device/edges/kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/device/edges/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::edges::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<std::uint32_t> tag;

/// How many items are below `key`. It halves without a branch, and counts the last vector's worth at once.
inline std::uint32_t count_below(std::uint32_t n, const std::uint32_t* rxn, std::uint32_t key) {
  const std::size_t lanes = hn::Lanes(tag);
  std::size_t first = 0;
  if (n < lanes) {
    while (first < n && rxn[first] < key) ++first;
    return static_cast<std::uint32_t>(first);
  }
  for (std::size_t size = n; size > lanes; size -= size / 2)
    first += rxn[first + size / 2 - 1] < key ? size / 2 : 0;
  first = HWY_MIN(first, n - lanes);
  return static_cast<std::uint32_t>(
      first + hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, rxn + first), hn::Set(tag, key))));
}

inline Span span_of(std::size_t n, const std::uint32_t* rxn, Range range) {
  const std::uint32_t count = checked_count(n);
  const std::uint32_t start = count_below(count, rxn, range.low);
  return {start, (range.high == UINT32_MAX ? count : count_below(count, rxn, range.high + 1)) - start};
}

class SimdKernels final : public Kernels {
 public:
  void find(std::size_t n, const std::uint32_t* rxn, const Table& table,
            std::uint32_t* edges) const override {
    for (std::size_t block = 0; block < table.blocks().size(); ++block) {
      const Span span = span_of(n, rxn, table.blocks()[block]);
      edges[2 * block] = span.count == 0 ? 0 : span.start + 1;
      if (2 * block + 1 < table.edge_count())
        edges[2 * block + 1] = span.count == 0 ? 0 : span.start + span.count;
    }
  }

  void spans(std::size_t n, const std::uint32_t* rxn, const Table& table, Span* spans,
             std::uint32_t* outside) const override {
    for (const Range& range : table.blocks()) *spans++ = span_of(n, rxn, range);
    *outside = checked_count(n);
    for (const Range& range : table.covered()) *outside -= span_of(n, rxn, range).count;
  }

  void sorted_until(std::size_t n, const std::uint32_t* rxn, std::uint32_t* index) const override {
    std::size_t next = checked_count(n) == 0 ? 0 : 1;
    while (next + hn::Lanes(tag) <= n &&
           hn::AllFalse(tag, hn::Lt(hn::LoadU(tag, rxn + next), hn::LoadU(tag, rxn + next - 1)))) {
      next += hn::Lanes(tag);
    }
    while (next < n && rxn[next - 1] <= rxn[next]) ++next;
    *index = static_cast<std::uint32_t>(next);
  }
};

const Kernels& kernels() {
  static const SimdKernels instance;
  return instance;
}

}  // namespace ulpgate::edges::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::edges {

const Kernels& simd_kernels(Target target) { return ULPGATE_FOR_TARGET(target, kernels)(); }

}  // namespace ulpgate::edges
#endif
