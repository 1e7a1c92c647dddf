// The screen beside the kernel only passes cases. The judge sees each that it doubts, the worst of each block
// that fails, the ends of what fails, the worst overall, and a sample of the rest. If the judge passes a case
// that the screen failed, it sees that whole block.
#include <ulpgate/properties/engine/search/enumerate.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <ulpgate/core/error.hpp>
#include <ulpgate/properties/engine/declare/input_space.hpp>
#include <ulpgate/properties/engine/declare/inputs.hpp>
#include <ulpgate/properties/engine/execute/worker/screen_math.hpp>
#include <ulpgate/reports/verdict/enumeration.hpp>

namespace ulpgate {
namespace {

// The judge takes a space of up to this many inputs itself.
constexpr std::uint64_t most_unscreened_inputs = 1U << 16U;
constexpr std::uint64_t unscreened_unit = 1U << 12U;
constexpr std::uint64_t screened_unit = 1U << 26U;
// Primes, so that every pattern of low bits comes up. They leave 2^22 and 2^26 of all floats.
constexpr std::uint64_t standard_step = 1021;
constexpr std::uint64_t deep_step = 61;
constexpr std::uint64_t most_inputs_at_every_step = 1U << 22U;
// What the judge is given of one unit: a second or two.
constexpr std::size_t most_judged_cases = 1U << 19U;
constexpr std::size_t most_judged_of_a_sample = 1U << 16U;
constexpr std::size_t calls_a_unit = 1U << 12U;
constexpr std::size_t worst_blocks = 4;
constexpr std::size_t sampled_cases = 4;
// A range that ends its worker is tried again in this many parts. One input is then found in seven rounds.
constexpr std::uint32_t parts_after_a_crash = 16;
constexpr int most_lost_workers = 128;
constexpr int most_lost_workers_of_a_sample = 8;
constexpr std::size_t marked_bins = 16;

Sizes block_sizes(const Operation& operation, std::size_t count) {
  Sizes sizes(operation.sizes.size(), 1);
  sizes[0] = count;
  return sizes;
}

std::string obstacle_to_counting(const Operation& operation) {
  if (!operation.input_space) return "it is no elementwise formula";
  const InputSpace& space = *operation.input_space;
  if (space.count == 0 || (space.count > most_unscreened_inputs && !space.obstacle.empty()))
    return space.obstacle;
  if (!sizes_are_valid(operation, block_sizes(operation, block_cases)))
    return fmt::format("it cannot be called on {} items", block_cases);
  if (operation.narrowed && space.count > most_unscreened_inputs)
    return "a [[domain]] narrows it; use `require` in the formula instead";
  return "";
}

double least_budget(const Operation& operation, const std::string& backend, double declared) {
  double least = declared;
  for (const ConfiguredBudget& configured : operation.configured_budgets) {
    if (!configured.backend.empty() && configured.backend != backend) continue;
    const bool replaces =
        configured.is_everywhere && (configured.output.empty() || operation.measured_outputs().size() == 1);
    least = replaces ? configured.error : std::min(least, configured.error);
  }
  return least;
}

}  // namespace

void require_exhaustible(const Operation& operation) {
  if (const std::string obstacle = obstacle_to_counting(operation); !obstacle.empty())
    throw InputError(fmt::format("--exhaustive cannot try every input of {}: {}", operation.key(), obstacle));
}

class Enumerator::Unit {
 public:
  Unit(Enumerator& owner, std::size_t unit, const ExtraJudge& judge)
      : owner_(owner), judge_(judge), next_call_(unit * calls_a_unit), found_(owner.blank()) {}

  Enumeration run(BulkRange range) {
    found_.tried = range.cases;
    owner_.is_screened() ? screen(range) : count_judged(indices_of(range, 0, range.cases));
    join_ranges(found_, ranges_of_a_unit);
    std::vector<std::uint64_t> shown;
    if (found_.judged > 0) shown.push_back(found_.worst_index);
    for (FailingRange& failing : found_.failing) {
      failing.from = owner_.text_at(failing.first);
      failing.to = owner_.text_at(failing.last);
      shown.insert(shown.end(), {failing.first, failing.last});
    }
    if (const std::vector<ItemVerdict> verdicts = judge(shown, true); found_.judged > 0) {
      if (verdicts[0].judged && !verdicts[0].fails) found_.worst_error = verdicts[0].error;
      found_.worst_input = owner_.text_at(found_.worst_index);
    }
    return std::move(found_);
  }

 private:
  static std::uint64_t index_at(BulkRange range, std::uint64_t place) {
    return range.first + place * range.step;
  }

  static std::vector<std::uint64_t> indices_of(BulkRange range, std::uint32_t first, std::uint32_t count) {
    std::vector<std::uint64_t> indices(std::min(count, range.cases - first));
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = index_at(range, first + i);
    return indices;
  }

  // An input outside the domain gets no verdict, and an error of -1.
  std::vector<ItemVerdict> judge(const std::vector<std::uint64_t>& indices, bool confirms = false) {
    std::vector<ItemVerdict> verdicts(indices.size(), {.error = -1});
    const Call all = owner_.items_at(indices);
    std::vector<std::size_t> inside;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (in_domain(owner_.operation_, Item(all, i)) && owner_.operation_.allowed(Item(all, i)))
        inside.push_back(i);
    }
    for (std::size_t first = 0; first < inside.size(); first += block_cases) {
      const auto items =
          std::span(inside).subspan(first, std::min<std::size_t>(block_cases, inside.size() - first));
      const std::vector<ItemVerdict> some = judge_(
          batch_of_items(owner_.sweep_, select_items(owner_.operation_, all, items), enumerated_region),
          next_call_++, confirms);
      for (std::size_t i = 0; i < items.size(); ++i) {
        verdicts[items[i]] = some[i];
        if (some[i].judged) note_worst(found_, some[i].error, indices[items[i]]);
      }
    }
    return verdicts;
  }

  void plot(std::uint64_t index, double error) {
    if (found_.errors.empty()) return;
    double& bin = found_.errors[index * Enumeration::bins / found_.inputs];
    bin = std::max(bin, error);
  }

  void count_judged(const std::vector<std::uint64_t>& indices) {
    judged_cases_ += indices.size();
    if (judged_cases_ > (owner_.step_ == 1 ? most_judged_cases : most_judged_of_a_sample)) {
      found_.undecided += indices.size();
      return;
    }
    const std::vector<ItemVerdict> verdicts = judge(indices);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const ItemVerdict& verdict = verdicts[i];
      found_.outside += verdict.error < 0 ? 1 : 0;
      found_.judged += verdict.judged ? 1 : 0;
      found_.correctly_rounded += verdict.is_correctly_rounded ? 1 : 0;
      if (verdict.judged) plot(indices[i], verdict.error);
      // A call that broke a guard tells nothing of its items, unless it has only one.
      if (verdict.fails && !verdict.judged && indices.size() > 1)
        ++found_.undecided;
      else if (verdict.fails)
        add_failures({indices[i], indices[i], 1});
    }
  }

  void add_failures(const FailingRange& range) {
    found_.failures += range.failures;
    found_.failing.push_back(range);
  }

  void screen(BulkRange range) {
    if (owner_.lost_workers_ >= (owner_.exhaustive_ ? most_lost_workers : most_lost_workers_of_a_sample)) {
      found_.undecided += range.cases;
      return;
    }
    const Operation& operation = owner_.operation_;
    BulkRequest request{operation.key(),
                        range,
                        std::string(reinterpret_cast<const char*>(&owner_.program_), sizeof owner_.program_),
                        {},
                        operation.sizes.size() - 1};
    for (std::size_t i = 0; i < operation.arrays.size(); ++i)
      request.homes.push_back(static_cast<std::size_t>(operation.arrays[i].updates.value_or(ArrayId{i})));
    if (BulkReply reply; owner_.runner_.screen(request, reply) && is_whole(range, reply))
      return take(range, reply);
    ++owner_.lost_workers_;
    if (range.cases == 1) return count_judged({range.first});
    const std::uint32_t part = (range.cases + parts_after_a_crash - 1) / parts_after_a_crash;
    for (std::uint32_t first = 0; first < range.cases; first += part)
      screen({index_at(range, first), range.step, std::min(part, range.cases - first)});
  }

  // The reply comes from memory that the kernel could have written over.
  static bool is_whole(BulkRange range, const BulkReply& reply) {
    const auto is_inside = [&](std::uint32_t place) { return place < range.cases; };
    const auto fits = [&](const BlockSummary& block) {
      return is_inside(std::max({block.worst, block.first_failure, block.last_failure}));
    };
    return reply.blocks.size() == (range.cases + block_cases - 1) / block_cases &&
           std::ranges::all_of(reply.blocks, fits) && std::ranges::all_of(reply.doubts, is_inside);
  }

  // The blocks whose worst case the judge must see.
  static std::vector<std::size_t> suspect_blocks(const BulkReply& reply) {
    std::vector<std::size_t> blocks(reply.blocks.size());
    std::iota(blocks.begin(), blocks.end(), 0);
    std::erase_if(blocks, [&](std::size_t block) { return reply.blocks[block].judged == 0; });
    std::ranges::stable_sort(blocks, std::greater<>(), [&](std::size_t block) {
      return std::pair(reply.blocks[block].failures > 0, reply.blocks[block].worst_error);
    });
    const auto failing = static_cast<std::size_t>(
        std::ranges::count_if(reply.blocks, [](const BlockSummary& block) { return block.failures > 0; }));
    blocks.resize(std::min(blocks.size(), failing + worst_blocks));
    return blocks;
  }

  void take(BulkRange range, const BulkReply& reply) {
    const std::vector<std::size_t> suspects = suspect_blocks(reply);
    std::vector<std::uint64_t> indices;
    indices.reserve(suspects.size() + sampled_cases);
    for (const std::size_t block : suspects) indices.push_back(index_at(range, reply.blocks[block].worst));
    for (std::size_t i = 0; i < sampled_cases; ++i)
      indices.push_back(index_at(range, mix(range.first, i) % range.cases));
    const std::vector<ItemVerdict> verdicts = judge(indices);
    std::vector<bool> is_judged_whole(reply.blocks.size());
    for (std::size_t i = 0; i < suspects.size(); ++i)
      is_judged_whole[suspects[i]] = reply.blocks[suspects[i]].failures > 0 && !verdicts[i].fails;

    for (std::uint32_t place = 0; place < reply.blocks.size(); ++place) {
      const BlockSummary& block = reply.blocks[place];
      if (is_judged_whole[place] || (block.doubts > 0 && reply.doubts.empty())) {
        count_judged(indices_of(range, place * block_cases, block_cases));
        continue;
      }
      found_.judged += block.judged;
      found_.outside += block.outside;
      found_.correctly_rounded += block.correctly_rounded;
      if (block.judged > 0) plot(index_at(range, block.worst), block.worst_error);
      if (block.failures > 0)
        add_failures(
            {index_at(range, block.first_failure), index_at(range, block.last_failure), block.failures});
    }
    indices.clear();
    for (const std::uint32_t place : reply.doubts) {
      if (!is_judged_whole[place / block_cases]) indices.push_back(index_at(range, place));
    }
    count_judged(indices);
  }

  static constexpr std::size_t ranges_of_a_unit = 16;

  Enumerator& owner_;
  const ExtraJudge& judge_;
  std::size_t next_call_;
  std::size_t judged_cases_ = 0;
  Enumeration found_;
};

Enumerator::Enumerator(const Sweep& sweep, Runner& runner, Effort effort, bool exhaustive)
    : sweep_(sweep), operation_(sweep.operation()), runner_(runner), exhaustive_(exhaustive) {
  if (!sweep.generates() || !obstacle_to_counting(operation_).empty()) return;
  inputs_ = operation_.input_space->count;
  program_ = operation_.input_space->program;
  program_.budget = least_budget(operation_, runner.name(), program_.budget);
  program_.flushes_subnormals = runner.info().contract.flushes_subnormals;
  if (exhaustive ||
      inputs_ <= (effort == Effort::quick ? most_unscreened_inputs : most_inputs_at_every_step)) {
    step_ = 1;
  } else if (effort != Effort::quick) {
    step_ = effort == Effort::deep ? deep_step : standard_step;
  }
}

bool Enumerator::is_screened() const { return inputs_ > most_unscreened_inputs; }
std::uint64_t Enumerator::unit_cases() const { return is_screened() ? screened_unit : unscreened_unit; }
std::size_t Enumerator::units() const {
  return step_ == 0 ? 0 : ((inputs_ + step_ - 1) / step_ + unit_cases() - 1) / unit_cases();
}

Enumeration Enumerator::blank() const {
  if (step_ == 0) return {};
  Enumeration blank{.inputs = inputs_, .step = step_, .was_asked_for = exhaustive_};
  if (step_ > 1) return blank;
  blank.errors.assign(Enumeration::bins, Profile::empty);
  for (std::size_t mark = 0; mark < marked_bins; ++mark)
    blank.marks.push_back(text_at(inputs_ * (2 * mark + 1) / (2 * marked_bins)));
  return blank;
}

Call Enumerator::items_at(const std::vector<std::uint64_t>& indices) const {
  Call call = blank_call(operation_, block_sizes(operation_, indices.size()));
  std::array<std::uint32_t, screen::most_inputs> bits{};
  for (std::size_t item = 0; item < indices.size(); ++item) {
    screen::inputs_at(program_, indices[item], bits.data());
    for (std::size_t input = 0; input < program_.input_count; ++input)
      load_elements(operation_.arrays[input].element, &bits[input], Draft(call, item)[ArrayId{input}]);
  }
  return call;
}

std::string Enumerator::text_at(std::uint64_t index) const {
  const Call call = items_at({index});
  std::string text;
  for (const ArrayId id : operation_.arrays_of(Role::input)) {
    const double value = call[id][0];
    const std::string number = is_floating(operation_[id].element) ? fmt::to_string(static_cast<float>(value))
                                                                   : fmt::to_string(value);
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", operation_[id].name, number);
  }
  return text;
}

Enumeration Enumerator::run(std::size_t unit, const ExtraJudge& judge) {
  const std::uint64_t cases = (inputs_ + step_ - 1) / step_;
  const std::uint64_t first = unit * unit_cases();
  return Unit(*this, unit, judge)
      .run({first * step_, step_, static_cast<std::uint32_t>(std::min(unit_cases(), cases - first))});
}

}  // namespace ulpgate
