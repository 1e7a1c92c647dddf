// Seeks a few shapes that stand for all of a plan's: its extremes, its most used ones, and lengths with and
// without a tail. Dropping the other calls would lose their regions, so each moves to the nearest kept shape.
#include <ulpgate/engine/generate/plan.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// Distances are in octaves of one size. Compilers specialise on 0, on 1, and on multiples of 16.
constexpr std::size_t aligned_size = 16;
constexpr double distance_of_a_special_path = 1.5;
// Small enough for any call to afford, with more than one of everything.
constexpr std::size_t common_size = 3;
constexpr double most_growth_in_work = 2;

std::size_t path_of(std::size_t size) { return size < 2 ? size : size % aligned_size == 0 ? 2 : 3; }

double distance(const Sizes& a, const Sizes& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto longer = static_cast<double>(std::max(a[i], b[i]) + 1);
    const auto shorter = static_cast<double>(std::min(a[i], b[i]) + 1);
    // A piecewise linear logarithm, since it must choose the same shapes with every maths library.
    int octaves = 0;
    const double fraction = std::frexp(longer / shorter, &octaves);
    sum += octaves + 2 * (fraction - 1) + (path_of(a[i]) != path_of(b[i]) ? distance_of_a_special_path : 0);
  }
  return sum;
}

// In turn, the shape that is farthest from those kept, and the one that brings the most calls nearer.
std::vector<Sizes> choose_shapes(const std::map<Sizes, double>& calls, const Sizes& first, std::size_t most) {
  std::vector<Sizes> kept{first};
  std::map<Sizes, double> gaps;
  for (const auto& [shape, count] : calls) gaps[shape] = distance(shape, first);
  while (kept.size() < most) {
    const auto claim = [&](const auto& gap) {
      return gap.second * (kept.size() % 2 == 0 ? calls.at(gap.first) : 1);
    };
    kept.push_back(std::ranges::max_element(gaps, {}, claim)->first);
    for (auto& [shape, gap] : gaps) gap = std::min(gap, distance(shape, kept.back()));
  }
  return kept;
}

// Its cases must not vanish into an empty array, lose the second row that a stride needs, or get much dearer.
bool can_stand_for(const Operation& operation, const Sizes& other, const Sizes& planned) {
  for (std::size_t i = 0; i < planned.size(); ++i) {
    if (other[i] < std::min<std::size_t>(planned[i], 2)) return false;
  }
  return work_of(operation, other) <= most_growth_in_work * work_of(operation, planned);
}

const Sizes& nearest_shape(const Operation& operation, const std::vector<Sizes>& kept, const Sizes& planned) {
  return *std::ranges::min_element(kept, {}, [&](const Sizes& other) {
    return &other == kept.data() || can_stand_for(operation, other, planned) ? distance(other, planned)
                                                                             : HUGE_VAL;
  });
}

// Fewer items than the shape holds are repeated, and more are spread over several calls.
void add_in_shape(PlannedCall call, const Sizes& shape, std::size_t views, std::vector<PlannedCall>& calls) {
  const std::vector<Draw> items = std::move(call.items);
  const std::size_t at_once = std::max<std::size_t>(views, 1);
  call.sizes = shape;
  for (std::size_t first = 0; first < items.size(); first += at_once) {
    const auto part = std::span(items).subspan(first, std::min(at_once, items.size() - first));
    call.items.assign(part.begin(), part.end());
    calls.push_back(call);
  }
}

}  // namespace

std::vector<PlannedCall> with_few_shapes(const Operation& operation, std::vector<PlannedCall> plan) {
  const std::size_t most = operation.most_shapes;
  if (most == 0) return plan;
  std::map<Sizes, double> calls_by_shape;
  for (const PlannedCall& call : plan) ++calls_by_shape[call.sizes];
  if (calls_by_shape.size() <= most) return plan;

  const std::vector<Sizes> kept = choose_shapes(calls_by_shape, equal_sizes(operation, common_size), most);
  std::vector<PlannedCall> calls;
  for (PlannedCall& call : plan) {
    const Sizes planned = call.sizes;
    // Pairs around a cut-off must stay together, and all such calls have one shape.
    if (call.straddled || std::ranges::count(kept, planned) > 0) {
      calls.push_back(std::move(call));
    } else {
      const Sizes& shape = nearest_shape(operation, kept, planned);
      add_in_shape(std::move(call), shape, operation.views(shape), calls);
    }
  }
  return calls;
}

}  // namespace ulpgate
