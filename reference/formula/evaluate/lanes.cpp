// Compiles the lanes' operations for each kind of vector, and chooses those of this processor.
#include <ulpgate/reference/formula/evaluate/lanes.hpp>

#include <numeric>
#include <span>

#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

// Single doubles serve any processor that has none of these vectors.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SCALAR))
#define HWY_BROKEN_EMU128 1
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/reference/formula/evaluate/lanes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::formula::HWY_NAMESPACE {
namespace {

#include <ulpgate/reference/formula/evaluate/lane_vectors-inl.hpp>

#include <ulpgate/reference/formula/evaluate/lane_cells-inl.hpp>

#include <ulpgate/reference/formula/evaluate/lane_sums-inl.hpp>

}  // namespace

const LaneArithmetic* operations() {
  static constexpr LaneArithmetic table{admit,
                                        repeat_first,
                                        read,
                                        negate,
                                        absolute,
                                        add,
                                        multiply,
                                        divide,
                                        exponential,
                                        store,
                                        sum,
                                        sum_of_products<false>,
                                        sums_of_products,
                                        add_weighted};
  return &table;
}

}  // namespace ulpgate::formula::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::formula {

HWY_EXPORT(operations);
const LaneArithmetic& lane_arithmetic() { return *HWY_DYNAMIC_DISPATCH(operations)(); }

}  // namespace ulpgate::formula
#endif
