// Runs case-inl.hpp over a tile, a vector at a time. It is compiled for AVX-512 and AVX2, or for NEON, and
// for single doubles, which serve any processor without fused multiply-adds.
#include <ulpgate/engine/execute/screen/tile.hpp>

#include <algorithm>

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SCALAR))
#define HWY_BROKEN_EMU128 1
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/engine/execute/screen/tile.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::screen::HWY_NAMESPACE {

#include <ulpgate/engine/execute/screen/vector-inl.hpp>

#include <ulpgate/engine/execute/screen/case-inl.hpp>

// Enough to overlap, and few enough that a formula's steps stay in the first-level cache.
constexpr std::size_t batch_lanes = 64;
constexpr std::size_t vectors = batch_lanes / width;

// What the kernel gave for the cases from `first` on.
struct Results {
  ULPGATE_LANES Real got(std::size_t output, std::size_t v) const {
    return load(tile.got[output], first + v * width);
  }

  const Tile& tile;
  std::size_t first;
};

ULPGATE_LANES void store(Estimate found, Tile& tile, std::size_t first) {
  hn::Store(found.error.all, Tag(), &tile.errors[first]);
  hn::Store(found.least_ulps.all, Tag(), &tile.least_ulps[first]);
}

void estimate_cases(const Program& program, Tile& tile) {
  Cases<most_steps, vectors> cases;
  Estimate found[vectors];
  for (std::size_t first = 0; first < lanes; first += batch_lanes) {
    for (std::size_t i = 0; i < program.input_count; ++i) {
      for (std::size_t v = 0; v < vectors; ++v) {
        cases.inputs[i][v] = point(load(tile.inputs[i], first + v * width));
        if (program.open_inputs != 0) cases.signals[i][v] = load(tile.signals[i], first + v * width) > 0;
      }
    }
    cases.judge(program, Results{tile, first}, found);
    for (std::size_t v = 0; v < vectors; ++v) store(found[v], tile, first + v * width);
  }
}

void estimate_interval(const Program& program, double low, double high, Tile& tile) {
  Cases<most_steps, 1> cases;
  Estimate found;
  cases.inputs[0][0] = {low, high};
  cases.estimate_once(program, Results{tile, 0}, false, false, &found);
  store(found, tile, 0);
}

double worst_plain_error(const Program& program, const Tile& tile) {
  const Step& step = program.steps[1];
  const Rules rules = rules_of(program, 0);
  const double own_error = step.shape.is_exact ? 0 : 2 * function_error;
  Real values[lanes / width];
  for (std::size_t first = 0; first < lanes; first += width)
    values[first / width] = value_of(step, load(tile.inputs[0], first), 0);
  Real worst = 0;
  for (std::size_t first = 0; first < lanes; first += width) {
    const Real input = load(tile.inputs[0], first);
    const Real got = load(tile.got[0], first);
    const Real exact = values[first / width];
    const Real size = fabs(exact);
    const Real ulp = greater(binade_of(size * (1 - own_error)) * rules.epsilon, rules.least_ulp);
    const Real error = (fabs(got - exact) + size * own_error) / ulp;
    // A zero has rules of its own, and NaN fails this test too.
    const Mask is_plain = (got * exact > 0) & (fabs(input) > 0) & (error < infinite);
    worst = greater(worst, where(is_plain, error, infinite));
  }
  return hn::GetLane(hn::MaxOfLanes(Tag(), worst.all));
}

ULPGATE_LANES std::uint32_t count_of(Mask mask) {
  return static_cast<std::uint32_t>(hn::CountTrue(Tag(), mask.all));
}

bool count_cases(const Tile& tile, std::size_t count, double notable, BlockSummary& block) {
  bool has_notable = false;
  for (std::size_t first = 0; first < count; first += width) {
    const Mask is_case = hn::FirstN(Tag(), std::min(width, count - first));
    const Real error = load(tile.errors, first);
    const Mask is_judged = is_case & (error >= 0);
    block.judged += count_of(is_judged);
    block.correctly_rounded += count_of(is_judged & (load(tile.least_ulps, first) <= 0.5));
    block.unbounded += count_of(is_case & (error == unbounded_result));
    has_notable |= any(is_case & !((error <= notable) & (error != outside_the_domain)));
  }
  return has_notable;
}

}  // namespace ulpgate::screen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::screen {

// Highway's choice of target holds for the whole process, where a kernel may have made it. This only reads
// it.
HWY_EXPORT(estimate_cases);
HWY_EXPORT(estimate_interval);
HWY_EXPORT(worst_plain_error);
HWY_EXPORT(count_cases);

void estimate_tile(const Program& program, Tile& tile) {
  HWY_DYNAMIC_DISPATCH(estimate_cases)(program, tile);
}

void estimate_range(const Program& program, double low, double high, Tile& tile) {
  HWY_DYNAMIC_DISPATCH(estimate_interval)(program, low, high, tile);
}

double worst_of_one_function(const Program& program, const Tile& tile) {
  const Step& step = program.steps[1];
  const bool is_one_step = program.step_count == 2 && program.steps[0].op == Op::input &&
                           program.output_count == 1 && program.outputs[0].step == 1 &&
                           !program.has_condition;
  // The others' errors are not always relative.
  const bool is_plain_function = step.op > Op::choose && !step.shape.takes_two &&
                                 !step.shape.is_bessel_wave && !step.shape.has_gamma_poles;
  const bool applies =
      is_one_step && is_plain_function && program.in_ulps && program.outputs[0].encoding.has_infinity;
  return applies ? HWY_DYNAMIC_DISPATCH(worst_plain_error)(program, tile) : infinite;
}

bool count_tile(const Tile& tile, std::size_t count, double notable, BlockSummary& block) {
  return HWY_DYNAMIC_DISPATCH(count_cases)(tile, count, notable, block);
}

}  // namespace ulpgate::screen
#endif
