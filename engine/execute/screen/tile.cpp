// Loops that the compiler turns into vector code. All of them are inlined into one function for each
// instruction set.
#include <ulpgate/engine/execute/screen/tile.hpp>

#include <algorithm>

#include <ulpgate/engine/execute/screen/screen_functions.hpp>

// No lane of a tile depends on another.
#ifdef __clang__
#define ULPGATE_INDEPENDENT _Pragma("omp simd")
#else
#define ULPGATE_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define ULPGATE_EACH_LANE ULPGATE_INDEPENDENT for (std::size_t i = 0; i < count; ++i)

namespace ulpgate::screen {
namespace {

using Intervals = Tile::Intervals;

template <Op Operation>
ULPGATE_LANE void run_arithmetic(const Step& step, bool has_reach, std::size_t place, std::size_t count,
                                 Tile& tile) {
  const Intervals& a = tile.exact[step.a];
  const Intervals& b = tile.exact[step.b];
  Intervals& exact = tile.exact[place];
  ULPGATE_EACH_LANE {
    bool doubt = false;
    exact.set(i, arithmetic<Operation>(a.at(i), b.at(i), doubt));
    tile.doubts[i] = doubt ? 1 : tile.doubts[i];
  }
  if (!has_reach) return;
  // A comparison is taken as the exact values decide it. Where a kernel may decide otherwise, the judge
  // knows.
  const Intervals& moved_a = Operation >= Op::less ? a : tile.reach[step.a];
  const Intervals& moved_b = Operation >= Op::less ? b : tile.reach[step.b];
  const Step kept = step;
  ULPGATE_EACH_LANE {
    bool ignored = false;
    Interval moved = arithmetic<Operation>(moved_a.at(i), moved_b.at(i), ignored);
    if constexpr (has_poles(Operation))
      moved = through_poles(Operation, moved_a.at(i), moved_b.at(i), moved, exact.at(i));
    tile.reach[place].set(i, widened(kept, moved, exact.at(i)));
  }
}

ULPGATE_LANE bool is_all_points(const Intervals& x, std::size_t count) {
  return std::memcmp(x.low.data(), x.high.data(), count * sizeof(double)) == 0;
}

// Marks the lanes in which only some corners gave NaN.
ULPGATE_LANE void span_corners(Op op, const Intervals& a, const Intervals& b, std::size_t count,
                               Intervals& ends, Values& mixed) {
  apply_function(op, a.low.data(), b.low.data(), ends.low.data(), count);
  std::copy_n(ends.low.begin(), count, ends.high.begin());
  const bool a_varies = !is_all_points(a, count);
  const bool b_varies = takes_two(op) && !is_all_points(b, count);
  for (const auto& [at_high_a, at_high_b] :
       {std::pair(true, false), std::pair(false, true), std::pair(true, true)}) {
    if ((at_high_a && !a_varies) || (at_high_b && !b_varies)) continue;
    Values corner;
    apply_function(op, (at_high_a ? a.high : a.low).data(), (at_high_b ? b.high : b.low).data(),
                   corner.data(), count);
    ULPGATE_EACH_LANE {
      mixed[i] = is_nan(corner[i]) != is_nan(ends.low[i]) ? 1 : mixed[i];
      ends.set(i, hull({corner[i], corner[i]}, ends.at(i)));
    }
  }
}

ULPGATE_LANE const Intervals& argument(Op op, const Intervals& given, std::size_t count, Intervals& scratch) {
  if (!takes_magnitudes(op)) return given;
  ULPGATE_EACH_LANE scratch.set(i, magnitude(given.at(i)));
  return scratch;
}

// `Like` is a function that has the same rules as the step's, so that they are folded into the loop.
template <Op Like>
ULPGATE_LANE void run_function(const Step& step, bool has_reach, std::size_t place, std::size_t count,
                               Tile& tile) {
  std::array<Intervals, 2> scratch;
  const Intervals& a = argument(Like, tile.exact[step.a], count, scratch[0]);
  const Intervals& b = takes_two(Like) ? argument(Like, tile.exact[step.b], count, scratch[1]) : a;
  Intervals& exact = tile.exact[place];
  span_corners(step.op, a, b, count, exact, tile.doubts);
  ULPGATE_EACH_LANE {
    tile.doubts[i] = is_spanned_by_corners(Like, a.at(i), b.at(i), exact.at(i)) ? tile.doubts[i] : 1;
    exact.set(i, function_interval(Like, a.at(i), exact.at(i)));
  }
  if (!has_reach) return;
  Intervals& reach = tile.reach[place];
  if (is_exact_function(Like)) {
    reach = exact;
    return;
  }
  Values ignored{};
  span_corners(step.op, argument(Like, tile.reach[step.a], count, scratch[0]),
               argument(Like, tile.reach[step.b], count, scratch[1]), count, reach, ignored);
  const Step kept = step;
  for (std::size_t i = 0; has_poles(kept.op) && i < count; ++i)
    reach.set(i, through_poles(kept.op, tile.reach[kept.a].at(i), tile.reach[kept.b].at(i), reach.at(i),
                               exact.at(i)));
  ULPGATE_EACH_LANE reach.set(i, widened(kept, reach.at(i), exact.at(i)));
}

ULPGATE_LANE void run_leaf(const Step& step, bool has_reach, std::size_t place, std::size_t count,
                           Tile& tile) {
  Intervals& exact = tile.exact[place];
  const Step kept = step;
  if (step.op == Op::input) {
    ULPGATE_EACH_LANE exact.set(i, tile.inputs[kept.a].at(i));
  } else {
    ULPGATE_EACH_LANE exact.set(i, {kept.low, kept.high});
  }
  if (!has_reach) return;
  ULPGATE_EACH_LANE tile.reach[place].set(i, widened(kept, exact.at(i), exact.at(i)));
}

ULPGATE_LANE void run_choice(const Step step, bool has_reach, std::size_t place, std::size_t count,
                             Tile& tile) {
  const Intervals& condition = tile.exact[step.a];
  ULPGATE_EACH_LANE {
    tile.doubts[i] = is_undecided(condition.at(i)) ? 1 : tile.doubts[i];
    tile.exact[place].set(i, choice(condition.at(i), tile.exact[step.b].at(i), tile.exact[step.c].at(i)));
  }
  if (!has_reach) return;
  ULPGATE_EACH_LANE tile.reach[place].set(
      i, choice(condition.at(i), tile.reach[step.b].at(i), tile.reach[step.c].at(i)));
}

ULPGATE_LANE void run_step(const Step& step, bool has_reach, std::size_t place, std::size_t count,
                           Tile& tile) {
#define ULPGATE_ARITHMETIC(name) \
  case Op::name:                 \
    return run_arithmetic<Op::name>(step, has_reach, place, count, tile);
#define ULPGATE_FUNCTION(name) \
  case Op::name: return run_function<Op::name>(step, has_reach, place, count, tile);
  switch (step.op) {
    // clang-format off
    ULPGATE_ARITHMETIC(negate) ULPGATE_ARITHMETIC(abs) ULPGATE_ARITHMETIC(same) ULPGATE_ARITHMETIC(add)
    ULPGATE_ARITHMETIC(subtract) ULPGATE_ARITHMETIC(multiply) ULPGATE_ARITHMETIC(divide) ULPGATE_ARITHMETIC(max)
    ULPGATE_ARITHMETIC(min) ULPGATE_ARITHMETIC(fmax) ULPGATE_ARITHMETIC(fmin) ULPGATE_ARITHMETIC(less)
    ULPGATE_ARITHMETIC(less_equal) ULPGATE_ARITHMETIC(equal)
    ULPGATE_FUNCTION(logb) ULPGATE_FUNCTION(cosh) ULPGATE_FUNCTION(lgamma) ULPGATE_FUNCTION(pow) ULPGATE_FUNCTION(atan2)
    ULPGATE_FUNCTION(hypot) ULPGATE_FUNCTION(copysign)
        // clang-format on
        case Op::input : case Op::constant : return run_leaf(step, has_reach, place, count, tile);
    case Op::choose: return run_choice(step, has_reach, place, count, tile);
    default: break;
  }
  if (step.op < Op::log1p || step.op == Op::sinh)
    return run_function<Op::exp>(step, has_reach, place, count, tile);
  if (step.op < Op::floor) return run_function<Op::log1p>(step, has_reach, place, count, tile);
  if (step.op < Op::logb) return run_function<Op::floor>(step, has_reach, place, count, tile);
  if (step.op < Op::j0) return run_function<Op::sin>(step, has_reach, place, count, tile);
  if (step.op < Op::pow) return run_function<Op::j0>(step, has_reach, place, count, tile);
  run_function<Op::fmod>(step, has_reach, place, count, tile);
}

ULPGATE_LANE void run_output(const Program& program, bool has_reach, std::size_t index, std::size_t count,
                             Tile& tile) {
  const Rules rules = rules_of(program, index);
  const Intervals& exact = tile.exact[program.outputs[index].step];
  const Intervals& reach = has_reach ? tile.reach[program.outputs[index].step] : exact;
  ULPGATE_EACH_LANE {
    const Estimate own = estimate(rules, tile.got[index][i], exact.at(i), reach.at(i));
    tile.doubts[i] = is_nan(own.error) ? 1 : tile.doubts[i];
    tile.errors[i] = greater(own.error, tile.errors[i]);
    tile.least_errors[i] = lesser(own.error, tile.least_errors[i]);
    tile.least_ulps[i] = greater(own.least_ulps, tile.least_ulps[i]);
  }
}

ULPGATE_LANE void run_program(const Program& program, std::size_t count, Tile& tile, bool has_reach) {
  ULPGATE_EACH_LANE tile.doubts[i] = 0, tile.errors[i] = tile.least_errors[i] = 0, tile.least_ulps[i] = 0;
  for (std::size_t input = 0; input < program.input_count; ++input) {
    if (program.inputs[input].encoding.fraction_bits == 0) continue;
    ULPGATE_EACH_LANE tile.doubts[i] = is_special(tile.inputs[input].at(i)) ? 1 : tile.doubts[i];
  }
  for (std::size_t place = 0; place < program.step_count; ++place) {
    run_step(program.steps[place], has_reach, place, count, tile);
    for (std::size_t i = 0; tile.spreads_nans && i < count; ++i) {
      if ((tile.signalling_inputs[i] & program.steps[place].open_inputs) == 0) continue;
      tile.exact[place].set(i, {NAN, NAN});
      tile.reach[place].set(i, {NAN, NAN});
    }
  }
  for (std::size_t output = 0; output < program.output_count; ++output) {
    run_output(program, has_reach, output, count, tile);
  }
  const double budget = program.budget;
  ULPGATE_EACH_LANE tile.errors[i] =
      tile.doubts[i] != 0 ? NAN : error_of_case(budget, tile.errors[i], tile.least_errors[i]);
  if (!program.has_condition) return;
  const Intervals& condition = tile.exact[program.condition];
  ULPGATE_EACH_LANE tile.errors[i] = within_domain(condition.at(i), tile.errors[i]);
}

ULPGATE_LANE double worst_plain_error(const Program& program, Tile& tile) {
  const Op op = program.steps[1].op;
  const Rules rules = rules_of(program, 0);
  const double own_error = is_exact_function(op) ? 0 : 2 * function_error;
  Values& exact = tile.exact[1].low;
  apply_function(op, tile.inputs[0].low.data(), tile.inputs[0].low.data(), exact.data(), lanes);
  double worst = 0;
#pragma omp simd reduction(max : worst)
  for (std::size_t i = 0; i < lanes; ++i) {
    const double size = std::fabs(exact[i]);
    const double ulp = greater(binade_of(size * (1 - own_error)) * rules.epsilon, rules.least_ulp);
    const double error = (std::fabs(tile.got[0][i] - exact[i]) + size * own_error) / ulp;
    // A zero has rules of its own, and NaN fails this test too.
    const double plain =
        ((tile.got[0][i] * exact[i] > 0) & (std::fabs(tile.inputs[0].low[i]) > 0) & (error < infinite))
            ? error
            : infinite;
    worst = worst > plain ? worst : plain;
  }
  return worst;
}

ULPGATE_LANE TileCounts count_lanes(const Tile& tile, std::size_t count, double notable) {
  // Sums of whole numbers are exact in any order.
  double judged = 0;
  double correct = 0;
  double unbounded = 0;
  double notables = 0;
#pragma omp simd reduction(+ : judged, correct, unbounded, notables)
  for (std::size_t i = 0; i < count; ++i) {
    judged += tile.errors[i] >= 0 ? 1 : 0;
    correct += ((tile.errors[i] >= 0) & (tile.least_ulps[i] <= 0.5)) ? 1 : 0;
    unbounded += tile.errors[i] == unbounded_result ? 1 : 0;
    notables += ((tile.errors[i] <= notable) & (tile.errors[i] != outside_the_domain)) ? 0 : 1;
  }
  return {static_cast<std::uint32_t>(judged), static_cast<std::uint32_t>(correct),
          static_cast<std::uint32_t>(unbounded), notables > 0};
}

#ifdef __x86_64__
#define ULPGATE_WIDE __attribute__((target("avx2,fma")))
#else
#define ULPGATE_WIDE
#endif

ULPGATE_WIDE void run_wide(const Program& program, std::size_t count, Tile& tile, bool has_reach) {
  run_program(program, count, tile, has_reach);
}
ULPGATE_WIDE double worst_wide(const Program& program, Tile& tile) {
  return worst_plain_error(program, tile);
}
ULPGATE_WIDE TileCounts count_wide(const Tile& tile, std::size_t count, double notable) {
  return count_lanes(tile, count, notable);
}

}  // namespace

void estimate_tile(const Program& program, std::size_t count, Tile& tile, bool has_reach) {
  has_wide_vectors() ? run_wide(program, count, tile, has_reach)
                     : run_program(program, count, tile, has_reach);
}

double worst_of_one_function(const Program& program, Tile& tile) {
  const Op op = program.steps[1].op;
  const bool applies = program.in_ulps && program.step_count == 2 && program.steps[0].op == Op::input &&
                       program.output_count == 1 && program.outputs[0].step == 1 &&
                       program.outputs[0].encoding.has_infinity && !program.has_condition && op >= Op::sqrt &&
                       op <= Op::tan;
  return !applies             ? infinite
         : has_wide_vectors() ? worst_wide(program, tile)
                              : worst_plain_error(program, tile);
}

TileCounts count_tile(const Tile& tile, std::size_t count, double notable) {
  return has_wide_vectors() ? count_wide(tile, count, notable) : count_lanes(tile, count, notable);
}

}  // namespace ulpgate::screen
