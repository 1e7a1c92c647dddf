// A kernel that keeps only the best few of each thread or block, or only the best of its tail, is right on
// nearly all random rows. So these regions move a row's leaders into one lane or one run, whatever the
// kernel's width, and to its end.
#include <ulpgate/engine/formula/rank_regions.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/formula/regions.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t most_leaders = 64;
constexpr double share_of_the_least = 0.2;

void gather_leaders(Random& random, std::span<double> row) {
  if (row.size() < 2) return;
  // Widths are mostly a warp or more, and the widest that leaves a few places includes the narrower ones.
  const std::size_t widest = std::bit_floor(row.size() - 1);
  const std::size_t stride = std::max<std::size_t>(random.chance(0.2) ? 1 : widest >> random.below(5), 1);
  const std::size_t count = std::min((row.size() - 1) / stride + 1, most_leaders);
  const std::size_t room = row.size() - 1 - (count - 1) * stride;
  const std::size_t first = random.chance(0.5) ? room : random.below(room + 1);
  const double sign = random.chance(share_of_the_least) ? -1 : 1;
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t rank = 0; rank < count; ++rank) {
    std::swap(places[rank], places[rank + random.below(count - rank)]);
    places[rank] = first + places[rank] * stride;
  }
  std::vector<double> sorted(row.begin(), row.end());
  std::ranges::sort(sorted, {}, [&](double value) { return -sign * value; });
  std::vector<bool> is_taken(row.size());
  for (std::size_t rank = 0; rank < count; ++rank) {
    row[places[rank]] = sorted[rank];
    is_taken[places[rank]] = true;
  }
  for (std::size_t place = 0, next = count; place < row.size(); ++place) {
    if (is_taken[place]) continue;
    std::swap(sorted[next], sorted[next + random.below(row.size() - next)]);
    row[place] = sorted[next++];
  }
}

// The last place is in every tail. Two cases in a row put the second there and then the first, since a tail
// may forget to keep either one as the second, and a long call has few rows.
void put_a_leader_last(Random& random, double sign, std::span<double> row) {
  constexpr std::size_t usual_depth = 8;
  const std::size_t rank = random.index() % 2 == 0   ? 1
                           : random.index() % 8 == 7 ? random.below(usual_depth)
                                                     : 0;
  if (rank >= row.size()) return;
  std::vector<std::size_t> places = places_below(row.size());
  std::ranges::nth_element(places, places.begin() + static_cast<std::ptrdiff_t>(rank), {},
                           [&](std::size_t place) { return std::pair(-sign * row[place], place); });
  std::swap(row[places[rank]], row.back());
}

}  // namespace

void add_rank_region(const SharedDomain& domain, Operation& operation) {
  const Signature& signature = domain->signature;
  const formula::Program& program = signature.formula.program();
  formula::InputSet ranked;
  std::vector<double> signs;
  for (const formula::Step& step : program.steps) {
    if (step.op != formula::Op::ranking) continue;
    ranked |= step.inputs;
    signs.push_back(program.value_of(step.operands[2]).op == formula::Op::negate ? -1 : 1);
  }
  for (const Scope scope : {Scope::item, Scope::call}) {
    std::vector<std::size_t> inputs = signature.inputs_in(scope);
    std::erase_if(inputs, [&](std::size_t i) {
      const formula::Array& array = signature.declared(i);
      return !ranked[i] || array.axes.empty() || !array.axes.back().reduced || array.holds_bits ||
             signature.inputs[i].is_complex;
    });
    if (inputs.empty()) continue;
    const auto add = [&](const char* name, auto rearrange) {
      const auto generate = [=, realistic = operation.first_region(scope)->generate](Random& random,
                                                                                     Draft item) {
        realistic(random, item);
        for (const std::size_t i : inputs) {
          const std::span<double> values = item[ArrayId{i}];
          const std::size_t length = domain->row_length(i, item.call());
          for (std::size_t first = 0; first < values.size(); first += length)
            rearrange(random, values.subspan(first, length));
        }
        domain->repair(item, scope);
      };
      operation.regions.push_back({.name = region_prefix(signature, scope) + name,
                                   .generate = generate,
                                   .contains = [](Item) { return true; },
                                   .scope = scope,
                                   .optional = true,
                                   .exposes_terms = true});
    };
    add("leaders together", gather_leaders);
    add("a leader last", [signs](Random& random, std::span<double> row) {
      put_a_leader_last(random, signs[random.below(signs.size())], row);
    });
  }
}

}  // namespace ulpgate::derived
