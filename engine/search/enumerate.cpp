// The screen beside the kernel only passes cases. The judge sees each that it doubts, the worst of each block
// that fails, the ends of what fails, the worst overall, and a sample of the rest. If the judge passes a case
// that the screen failed, it sees that whole block, and so it does if a block breaks a guard.
//
// All that is about long calls. A small space is then tried in every other way of calling, as in a tail.
#include <ulpgate/engine/search/enumerate.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/input_space.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/execute/screen/encoding.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {
namespace {

// The judge takes a space of up to this many inputs itself.
constexpr std::uint64_t most_unscreened_inputs = 1U << 16U;
constexpr std::uint64_t unscreened_unit = 1U << 12U;
constexpr std::uint64_t screened_unit = 1U << 26U;
// The results of every way come back to the gate.
constexpr std::uint64_t unit_of_every_way = 1U << 18U;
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
// The items before a tail: the widest vector of bytes, and of floats where there are millions of calls.
constexpr std::size_t body_of_a_small_space = 64;
constexpr std::size_t body_of_a_large_space = 16;
// A judged call repeats its first items, so that each lies in a vector's body whatever the alignment.
constexpr std::size_t least_repeated_items = 128;
constexpr std::size_t judged_call_multiple = 256;
// Enough to find three inputs of a unit that break a guard.
constexpr int most_splits = 12;
// Of a unit's suspects in one way, so many are called again before they are given up as undecided.
constexpr int most_confirmations = 4;
constexpr int most_lost_workers = 128;
constexpr int most_lost_workers_of_a_sample = 8;
constexpr std::size_t marked_bins = 16;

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
    owner_.is_screened() ? void(screen(range)) : count_judged(indices_of(range, 0, range.cases));
    // An input that ended a worker would only do so again.
    if (owner_.tries_every_way() && found_.undecided == 0 && !has_lost_worker_)
      try_ways(indices_of(range, 0, range.cases), !owner_.is_screened());
    join_ranges(found_, ranges_of_a_unit);
    std::vector<std::uint64_t> shown;
    if (found_.judged > 0) shown.push_back(found_.worst_index);
    for (FailingRange& failing : found_.failing) {
      failing.from = owner_.text_at(failing.first);
      failing.to = owner_.text_at(failing.last);
      shown.insert(shown.end(), {failing.first, failing.last});
    }
    if (const Verdicts verdicts = judge(shown, true); found_.judged > 0) {
      if (verdicts[0] && verdicts[0]->judged && !verdicts[0]->fails) found_.worst_error = verdicts[0]->error;
      if (worst_of_ways_.worst_error > found_.worst_error)
        note_worst(found_, worst_of_ways_.worst_error, worst_of_ways_.worst_index);
      found_.worst_input = owner_.text_at(found_.worst_index);
    }
    return std::move(found_);
  }

 private:
  /// An input outside the domain has none.
  using Verdicts = std::vector<std::optional<ItemVerdict>>;

  static std::uint64_t index_at(BulkRange range, std::uint64_t place) {
    return range.first + place * range.step;
  }

  static std::vector<std::uint64_t> indices_of(BulkRange range, std::uint32_t first, std::uint32_t count) {
    std::vector<std::uint64_t> indices(std::min(count, range.cases - first));
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = index_at(range, first + i);
    return indices;
  }

  Batch batch_of(const Call& items) const {
    Batch batch = batch_of_items(owner_.sweep_, items, enumerated_region);
    // The screen's calls are aligned, and what it saw may show only then. But against a guard page, a stray
    // write would end a worker in each part that narrows it down.
    batch.handling.brief = !owner_.is_screened() || is_narrowing_guard_;
    const std::size_t count = round_up(items.count() + least_repeated_items, judged_call_multiple);
    if (sizes_are_valid(owner_.operation_, block_sizes(owner_.operation_, count)))
      batch.call = repeat_items(owner_.operation_, items, count);
    return batch;
  }

  Verdicts judge(const std::vector<std::uint64_t>& indices, bool confirms = false) {
    Verdicts verdicts(indices.size());
    const Call all = owner_.items_at(indices);
    std::vector<std::size_t> inside;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (is_allowed(owner_.operation_, Item(all, i))) inside.push_back(i);
    }
    for (std::size_t first = 0; first < inside.size(); first += block_cases) {
      const auto items =
          std::span(inside).subspan(first, std::min<std::size_t>(block_cases, inside.size() - first));
      const std::vector<ItemVerdict> some =
          judge_(batch_of(select_items(owner_.operation_, all, items)), next_call_++, confirms);
      for (std::size_t i = 0; i < items.size(); ++i) {
        verdicts[items[i]] = some[i];
        has_lost_worker_ |= some[i].lost_worker;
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

  std::size_t most_judged() const { return owner_.step_ == 1 ? most_judged_cases : most_judged_of_a_sample; }

  void count_judged(const std::vector<std::uint64_t>& indices) {
    judged_cases_ += indices.size();
    if (judged_cases_ > most_judged()) {
      found_.undecided += indices.size();
      return;
    }
    count_in_parts(indices, indices.size());
  }

  // A call that broke a guard tells nothing of its items, unless it has only one.
  void count_in_parts(std::span<const std::uint64_t> all, std::size_t part) {
    for (std::size_t first = 0; first < all.size(); first += part) {
      const std::span<const std::uint64_t> indices = all.subspan(first, std::min(part, all.size() - first));
      const Verdicts verdicts = judge({indices.begin(), indices.end()});
      const auto can_be_narrowed = [](const auto& one) {
        return one && one->shares_blame && !one->lost_worker;
      };
      if (indices.size() > 1 && std::ranges::any_of(verdicts, can_be_narrowed) && ++splits_ <= most_splits) {
        count_in_parts(indices, blocks_for(indices.size(), parts_after_a_crash));
        continue;
      }
      for (std::size_t i = 0; i < indices.size(); ++i)
        count_one(indices[i], verdicts[i], indices.size() == 1);
    }
  }

  void count_one(std::uint64_t index, const std::optional<ItemVerdict>& verdict, bool was_alone) {
    if (!verdict) {
      // What only the configuration leaves out is still an input of the operation, and was not tried.
      const bool is_left_out =
          owner_.operation_.narrowed && in_domain(owner_.operation_, Item(owner_.items_at({index}), 0));
      is_left_out ? --found_.tried : ++found_.outside;
    } else if (verdict->shares_blame && !was_alone) {
      ++found_.undecided;
    } else if (verdict->fails || verdict->gap == ItemVerdict::Gap::none) {
      found_.judged += verdict->judged ? 1 : 0;
      found_.correctly_rounded += verdict->is_correctly_rounded ? 1 : 0;
      if (verdict->judged) plot(index, verdict->error);
      if (verdict->fails) add_failures({index, index, 1});
    } else if (verdict->gap == ItemVerdict::Gap::unbounded) {
      ++found_.unbounded;
    }
  }

  void add_failures(const FailingRange& range) {
    found_.failures += range.failures;
    found_.failing.push_back(range);
  }

  bool has_lost_too_many() const {
    return owner_.lost_workers_ >= (owner_.exhaustive_ ? most_lost_workers : most_lost_workers_of_a_sample);
  }

  BulkRequest request_for(BulkRange range) const {
    const Operation& operation = owner_.operation_;
    BulkRequest request{operation.key(), range,
                        std::string(reinterpret_cast<const char*>(&owner_.program_), sizeof owner_.program_),
                        long_ways(owner_.ways_), operation.sizes.size()};
    if (owner_.tries_every_way()) request.ways.resize(1);
    if (sizes_are_valid(operation, block_sizes(operation, screened_unit))) request.most_cases = screened_unit;
    return request;
  }

  // Returns whether it went through in one piece.
  bool screen(BulkRange range) {
    if (has_lost_too_many() || (has_broken_guard_ && judged_cases_ > most_judged())) {
      found_.undecided += range.cases;
      return false;
    }
    BulkReply reply;
    const bool has_lived =
        owner_.runner_.screen(request_for(range), reply) && (reply.broke_guard || is_whole(range, reply));
    if (has_lived && !reply.broke_guard) {
      take(range, reply);
      return true;
    }
    owner_.lost_workers_ += has_lived ? 0 : 1;
    (has_lived ? has_broken_guard_ : has_lost_worker_) = true;
    if (range.cases > (has_lived ? block_cases : 1)) {
      screen_in_parts(range, has_lived ? block_cases : 1);
      return false;
    }
    const std::vector<std::uint64_t> indices = indices_of(range, 0, range.cases);
    const std::uint64_t before = found_.failures + found_.undecided;
    is_narrowing_guard_ = has_lived;
    count_judged(indices);
    is_narrowing_guard_ = false;
    // The judge's calls have only the first way's shape.
    if (!owner_.tries_every_way() && found_.failures + found_.undecided == before) try_ways(indices, true);
    return false;
  }

  void screen_in_parts(BulkRange range, std::uint32_t least_part) {
    const std::uint64_t judged_before = found_.judged;
    const std::uint32_t part =
        std::max(least_part, (range.cases + parts_after_a_crash - 1) / parts_after_a_crash);
    bool all_went_through = true;
    for (std::uint32_t first = 0; first < range.cases; first += part)
      all_went_through &= screen({index_at(range, first), range.step, std::min(part, range.cases - first)});
    // What went wrong then needs a longer call than the judge can make, or does not repeat.
    if (all_went_through) leave_undecided(found_.judged - std::min(judged_before, found_.judged));
  }

  // The reply comes from memory that the kernel could have written over.
  static bool is_whole(BulkRange range, const BulkReply& reply) {
    const auto is_inside = [&](std::uint32_t place) { return place < range.cases; };
    const auto fits = [&](const BlockSummary& block) {
      return is_inside(std::max({block.worst, block.first_failure, block.last_failure}));
    };
    return reply.blocks.size() == blocks_for(range.cases, block_cases) &&
           std::ranges::all_of(reply.blocks, fits) && std::ranges::all_of(reply.doubts, is_inside) &&
           std::ranges::all_of(reply.rechecks, is_inside);
  }

  // The blocks whose worst case the judge must see.
  static std::vector<std::size_t> suspect_blocks(const BulkReply& reply) {
    std::vector<std::size_t> blocks = places_below(reply.blocks.size());
    std::erase_if(blocks, [&](std::size_t block) { return reply.blocks[block].judged == 0; });
    std::ranges::stable_sort(blocks, std::greater<>(), [&](std::size_t block) {
      return std::pair(reply.blocks[block].failures > 0, reply.blocks[block].worst_error);
    });
    const auto failing = static_cast<std::size_t>(
        std::ranges::count_if(reply.blocks, [](const BlockSummary& block) { return block.failures > 0; }));
    blocks.resize(std::min(blocks.size(), failing + worst_blocks));
    return blocks;
  }

  // If a block fails only within a longer call, or only once, the judge has not seen what the screen saw.
  bool passes_alone(BulkRange block) const {
    BulkReply reply;
    return judged_cases_ <= most_judged() && owner_.runner_.screen(request_for(block), reply) &&
           is_whole(block, reply) && reply.blocks[0].failures == 0;
  }

  void take(BulkRange range, const BulkReply& reply) {
    const std::vector<std::size_t> suspects = suspect_blocks(reply);
    std::vector<std::uint64_t> indices;
    indices.reserve(suspects.size() + sampled_cases);
    for (const std::size_t block : suspects) indices.push_back(index_at(range, reply.blocks[block].worst));
    for (std::size_t i = 0; i < sampled_cases; ++i)
      indices.push_back(index_at(range, mix(range.first, i) % range.cases));
    const Verdicts verdicts = judge(indices);
    std::vector<bool> is_judged_whole(reply.blocks.size());
    for (std::size_t i = 0; i < suspects.size(); ++i)
      is_judged_whole[suspects[i]] =
          reply.blocks[suspects[i]].failures > 0 && !(verdicts[i] && verdicts[i]->fails);

    for (std::uint32_t place = 0; place < reply.blocks.size(); ++place) {
      const BlockSummary& block = reply.blocks[place];
      if (is_judged_whole[place] || (block.doubts > 0 && reply.doubts.empty())) {
        const std::vector<std::uint64_t> whole = indices_of(range, place * block_cases, block_cases);
        count_judged(whole);
        if (is_judged_whole[place] &&
            passes_alone({whole[0], range.step, static_cast<std::uint32_t>(whole.size())}))
          leave_undecided(block.failures);
        continue;
      }
      found_.judged += block.judged;
      found_.outside += block.outside;
      found_.unbounded += block.unbounded;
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

    indices.clear();
    for (const std::uint32_t place : reply.rechecks) indices.push_back(index_at(range, place));
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    try_ways(indices, true);
    leave_undecided(reply.unlisted_rechecks);
  }

  // For inputs that long calls have decided.
  void leave_undecided(std::uint64_t count) {
    count = std::min(count, found_.judged);
    found_.undecided += count;
    found_.judged -= count;
    found_.correctly_rounded = std::min(found_.correctly_rounded, found_.judged);
  }

  bool fails_again(const WayTrial& trial, const WayTrial::Lapse& suspect) {
    return std::ranges::any_of(judge_(trial.call_with(suspect), next_call_++, false), &ItemVerdict::fails);
  }

  // The inputs have been counted, by what the first way gives.
  void try_ways(const std::vector<std::uint64_t>& indices, bool judges_all) {
    if (indices.empty() ||
        (owner_.ways_.size() == 1 && is_called_item_by_item(owner_.operation_, owner_.runner_)))
      return;
    if (has_lost_too_many()) return leave_undecided(indices.size());
    const InputBits bits = owner_.bits_at(indices);
    WayTrial trial(owner_.sweep_, owner_.runner_, owner_.ways_, bits, judges_all);
    owner_.lost_workers_ += trial.lost_workers;
    if (const auto fatal = trial.fatal) {
      const std::uint64_t index = indices[fatal->item];
      if (is_allowed(owner_.operation_, Item(owner_.items_at({index}), 0)) && fails_again(trial, *fatal))
        add_failures({index, index, 1});
      return leave_undecided(indices.size());
    }
    if (const auto worst = trial.worst; worst && !fails_again(trial, *worst))
      note_worst(worst_of_ways_, worst->error, indices[worst->item]);

    std::ranges::sort(found_.failing, {}, &FailingRange::first);
    const auto is_known = [&](const WayTrial::Lapse& suspect) {
      const auto after =
          std::ranges::upper_bound(found_.failing, indices[suspect.item], {}, &FailingRange::first);
      return after != found_.failing.begin() && indices[suspect.item] <= std::prev(after)->last;
    };
    std::erase_if(trial.wrong, is_known);
    std::erase_if(trial.unguarded, is_known);
    std::set<std::uint64_t> failing;
    for (std::size_t way = 0; way < owner_.ways_.size(); ++way) {
      for (const WayTrial::Lapse& wrong : upheld(trial, trial.wrong, way)) {
        failing.insert(indices[wrong.item]);
        note_worst(worst_of_ways_, wrong.error, indices[wrong.item]);
      }
      for (const WayTrial::Lapse& unguarded : upheld(trial, trial.unguarded, way)) {
        // A long call that broke a guard does not tell which of its items did.
        if (owner_.ways_[way].advance == 1) failing.insert(indices[unguarded.item]);
      }
    }
    for (const std::uint64_t index : failing) add_failures({index, index, 1});
    found_.correctly_rounded -= std::min<std::uint64_t>(failing.size(), found_.correctly_rounded);
  }

  // The suspects of one way, if an ordinary call upholds one of the worst, which makes it a finding.
  std::vector<WayTrial::Lapse> upheld(const WayTrial& trial, std::vector<WayTrial::Lapse> suspects,
                                      std::size_t way) {
    std::erase_if(suspects, [way](const WayTrial::Lapse& suspect) { return suspect.way != way; });
    std::ranges::stable_sort(suspects, std::greater<>(), &WayTrial::Lapse::error);
    for (std::size_t i = 0; i < std::min<std::size_t>(suspects.size(), most_confirmations); ++i) {
      if (fails_again(trial, suspects[i])) return suspects;
    }
    leave_undecided(suspects.size());
    return {};
  }

  static constexpr std::size_t ranges_of_a_unit = 16;

  Enumerator& owner_;
  const ExtraJudge& judge_;
  std::size_t next_call_;
  std::size_t judged_cases_ = 0;
  int splits_ = 0;
  bool has_lost_worker_ = false;
  bool has_broken_guard_ = false;
  bool is_narrowing_guard_ = false;
  Enumeration found_;
  /// Has only the worst case.
  Enumeration worst_of_ways_;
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
  const std::size_t body = is_screened() ? body_of_a_large_space : body_of_a_small_space;
  ways_ = call_ways(operation_, runner, tries_every_way() ? body : 0);
}

bool Enumerator::is_screened() const { return inputs_ > most_unscreened_inputs; }
bool Enumerator::tries_every_way() const { return step_ == 1 && inputs_ <= most_inputs_at_every_step; }
std::uint64_t Enumerator::unit_cases() const {
  return !is_screened() ? unscreened_unit : tries_every_way() ? unit_of_every_way : screened_unit;
}
std::size_t Enumerator::units() const {
  return step_ == 0 ? 0 : blocks_for(blocks_for(inputs_, step_), unit_cases());
}

Enumeration Enumerator::blank() const {
  if (step_ == 0) return {};
  Enumeration blank{.inputs = inputs_, .step = step_, .was_asked_for = exhaustive_};
  if (step_ > 1) return blank;
  blank.long_calls_only = !tries_every_way() && !is_called_item_by_item(operation_, runner_);
  blank.errors.assign(Enumeration::bins, Profile::empty);
  for (std::size_t mark = 0; mark < marked_bins; ++mark)
    blank.marks.push_back(text_at(inputs_ * (2 * mark + 1) / (2 * marked_bins)));
  return blank;
}

InputBits Enumerator::bits_at(const std::vector<std::uint64_t>& indices) const {
  InputBits all(program_.input_count, std::vector<std::uint32_t>(indices.size()));
  std::array<std::uint32_t, screen::most_inputs> bits{};
  for (std::size_t item = 0; item < indices.size(); ++item) {
    screen::inputs_at(program_, indices[item], bits.data());
    for (std::size_t input = 0; input < all.size(); ++input) all[input][item] = bits[input];
  }
  return all;
}

Call Enumerator::items_at(const std::vector<std::uint64_t>& indices) const {
  return items_with_bits(operation_, bits_at(indices), places_below(indices.size()));
}

std::string Enumerator::text_at(std::uint64_t index) const {
  const Call call = items_at({index});
  std::string text;
  for (const ArrayId id : operation_.arrays_of(Role::input))
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", operation_[id].name,
                        value_text(operation_[id].element, call[id][0]));
  return text;
}

Enumeration Enumerator::run(std::size_t unit, const ExtraJudge& judge) {
  const std::uint64_t cases = blocks_for(inputs_, step_);
  const std::uint64_t first = unit * unit_cases();
  return Unit(*this, unit, judge)
      .run({first * step_, step_, static_cast<std::uint32_t>(std::min(unit_cases(), cases - first))});
}

}  // namespace ulpgate
