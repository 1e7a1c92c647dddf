// Takes each single-number input through its binades, with the other inputs at realistic values, and bisects
// wherever the result changes its class.
#include <ulpgate/engine/generate/added_regions.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

// A result that underflows in every period would have no end of them.
constexpr std::size_t most_ends_an_input = 16;
constexpr std::size_t cases_an_end = 128;

enum class ResultClass { zero, subnormal, normal, not_finite };

struct ClassChange {
  ArrayId array{};
  Element element = Element::f64;
  std::int64_t ordinal = 0;
};

std::int64_t top_ordinal(Element element) { return to_ordinal(element, type_of(element).largest); }
std::int64_t ordinals_a_binade(Element element) { return std::int64_t{1} << (type_of(element).digits - 1); }

ResultClass class_of(Element element, double exact) {
  const double rounded = round_to(element, exact);
  if (!std::isfinite(rounded)) return ResultClass::not_finite;
  if (rounded == 0) return ResultClass::zero;
  return is_subnormal(element, rounded) ? ResultClass::subnormal : ResultClass::normal;
}

class BinadeScan {
 public:
  BinadeScan(const Operation& operation, const Call& realistic, ArrayId array)
      : operation_(operation), call_(realistic), array_(array), element_(operation[array].element) {
    const std::int64_t top = top_ordinal(element_);
    Point before = point_at(-top);
    while (before.ordinal < top) {
      Point next = point_at(std::min(before.ordinal + ordinals_a_binade(element_), top));
      add_ends_between(before, next);
      before = std::move(next);
    }
  }

  std::vector<ClassChange> ends;

 private:
  struct Point {
    std::int64_t ordinal = 0;
    /// One for each value of the result. Empty outside the domain.
    std::vector<ResultClass> classes;
  };

  Point point_at(std::int64_t ordinal) {
    Point point{ordinal};
    call_[array_][0] = from_ordinal(element_, ordinal);
    if (!in_domain(operation_, Item(call_, 0))) return point;
    const std::vector<Wanted> wanted = plain_answer(operation_, Item(call_, 0));
    for (const ArrayId output : operation_.measured_outputs()) {
      for (std::size_t i = 0; i < operation_[output].size(); ++i)
        point.classes.push_back(class_of(operation_[output].element, wanted[point.classes.size()].high));
    }
    return point;
  }

  void add_ends_between(const Point& low, const Point& high) {
    if (low.classes == high.classes || ends.size() == most_ends_an_input) return;
    if (high.ordinal - low.ordinal == 1) return ends.push_back({array_, element_, high.ordinal});
    const Point middle = point_at(std::midpoint(low.ordinal, high.ordinal));
    add_ends_between(low, middle);
    add_ends_between(middle, high);
  }

  const Operation& operation_;
  Call call_;
  ArrayId array_;
  Element element_;
};

}  // namespace

std::optional<RangeEnds> find_range_ends(const Operation& operation) {
  if (!operation.has_item_results() || operation.has_sized_shapes() || operation.references.empty())
    return {};
  Random chooser(0);
  const Call realistic = realistic_item(operation, {1}, chooser);
  std::vector<ClassChange> ends;
  const std::vector<ArrayId> item_inputs = operation.inputs_in(Scope::item);
  for (const ArrayId array : item_inputs) {
    if (operation[array].size() == 1 && is_floating(operation[array].element))
      std::ranges::copy(BinadeScan(operation, realistic, array).ends, std::back_inserter(ends));
  }
  if (ends.empty()) return {};
  const auto generate = [=](Random& random, Draft item) {
    for (const ArrayId array : item_inputs) std::ranges::copy(realistic[array], item[array].begin());
    const ClassChange& end = ends[random.index() % ends.size()];
    const auto reach = static_cast<double>(ordinals_a_binade(end.element));
    const auto away = static_cast<std::int64_t>(random.logarithmic(1, reach));
    const std::int64_t ordinal = random.chance(0.5) ? end.ordinal - away : end.ordinal + away - 1;
    const std::int64_t top = top_ordinal(end.element);
    item[end.array][0] = from_ordinal(end.element, std::clamp(ordinal, -top, top));
  };
  return RangeEnds{generate, cases_an_end * ends.size()};
}

}  // namespace ulpgate
