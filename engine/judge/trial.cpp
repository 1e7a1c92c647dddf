// Scores each distinct result, confirms the reference where one fails, and only then calls it a fault.
#include <ulpgate/engine/judge/trial.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/reports/record/number_text.hpp>

namespace ulpgate {
namespace {

// A wrong sign is a kind of its own only where the value is this many budgets from zero.
constexpr double budgets_from_zero = 64;
// No answer that has stood a check is off by so much of the budget.
constexpr double clearly_past = 1 + 1.0 / 64;
// So many standard errors that a single call's mean is proof.
constexpr double deviations_past_chance = 6;

// Such as ", in its staged form": that of the first run which left its poison there, if it has a name.
std::string variant_with_poison(const std::vector<Call>& outputs, const std::vector<std::string>& variants,
                                Place place, Element element) {
  const std::uint32_t word = poison_for(size_of(element), 0);
  const std::array pattern{word, word};
  std::array<double, 1> poison{};
  load_elements(element, pattern.data(), poison);
  for (std::size_t run = 0; run < variants.size(); ++run) {
    const double value = outputs[run].columns[static_cast<std::size_t>(place.array)].values[place.index];
    if (same_value(value, poison[0])) return variants[run].empty() ? "" : ", " + variants[run];
  }
  return "";
}

}  // namespace

Trial::Trial(const Operation& operation, const Call& call, Oracle& oracle, const Contract& contract,
             Outcome outcome, Failures failures, std::string backend)
    : operation_(operation),
      call_(call),
      oracle_(oracle),
      backend_(std::move(backend)),
      scorer_(operation, call, oracle, contract, backend_),
      outcome_(std::move(outcome)),
      raw_(operation.rules.empty() || !operation.decode ? std::vector<Call>() : outcome_.outputs),
      decoded_(std::exchange(outcome_.outputs, {})),
      scores_(decoded_.empty() ? 0 : oracle.results()) {
  find_twins();
  std::vector<bool> skipped(scores_.size());
  note_unwritten(skipped);
  leave_out(contract, skipped);
  for (std::size_t result = 0; result < scores_.size(); ++result) {
    if (is_repeat(result) || skipped[result]) continue;
    if (operation.decode) {
      for (Call& outputs : decoded_) operation.decode(Item(call, result), Draft(outputs, result));
    }
    distinct_.push_back(result);
    scores_[result] = scorer_.score(decoded_, result);
  }
  if (failures == Failures::confirmed) confirm_failures();
  // Where a screen may cancel, its own error would otherwise pass for the kernel's worst.
  if (operation.is_screened && operation.has_deep_references) confirm_worst();
  note_doubts();

  std::vector<std::pair<std::size_t, std::size_t>> own_faults(scores_.size());
  for (std::size_t result = 0; result < scores_.size(); ++result) {
    const std::size_t first = faults().size();
    if (is_repeat(result)) {
      scores_[result] = scores_[twins_[result]];
      for (auto [fault, last] = own_faults[twins_[result]]; fault < last; ++fault)
        outcome_.faults.emplace_back(Fault(faults()[fault])).result = result;
    } else if (scores_[result].judged) {
      add_faults(result);
    }
    own_faults[result] = {first, faults().size()};
  }
  const bool is_whole = !decoded_.empty() && outcome_.unwritten.empty() && counts_.left_out.empty() &&
                        call.whole_sizes() == call.sizes;
  for (const Rule& rule : operation.rules) {
    // A rule on the whole call reads its columns.
    if (rule.scope == Scope::item || !is_whole || obeys(rule, written_out(operation, call), 0)) continue;
    outcome_.faults.push_back(
        {.kind = rule.name, .detail = fmt::format("got {}; wanted that {}", raw_outputs(0), rule.meaning)});
  }
}

void Trial::find_twins() {
  twins_.resize(scores_.size());
  for (std::size_t result = 0; result < twins_.size(); ++result) {
    const std::size_t first = oracle_.first_equal(result);
    const auto is_same = [&](const Call& outputs) {
      return same_bits(operation_, Role::output, Item(outputs, first), Item(outputs, result));
    };
    twins_[result] = first != result && std::ranges::all_of(decoded_, is_same) ? first : result;
  }
}

void Trial::note_unwritten(std::vector<bool>& skipped) {
  for (const Place& place : outcome_.unwritten) {
    const ArraySpec& array = operation_[place.array];
    const auto part = std::ranges::find(oracle_.parts(), place.array, &ResultPart::array);
    if (part != oracle_.parts().end()) {
      const std::size_t result = place.index / part->size;
      // A kernel may leave alone what the operation leaves undefined.
      const Wanted& wanted = oracle_.wanted(result)[part->first + place.index % part->size];
      if (is_floating(array.element) && wanted.scale == unjudged) continue;
      // So it may where code that takes the other side of a tie does.
      const auto leaves_it = [&](const std::vector<Wanted>& other) {
        return other[part->first + place.index % part->size].scale == unjudged;
      };
      if (operation_.runs_reference_whole && is_floating(array.element) && !skipped[result] &&
          std::ranges::any_of(oracle_.other_answers(result), leaves_it))
        continue;
      skipped[result] = true;
    }
    if (worst_fault(fault_kind::unwritten) != nullptr) continue;
    outcome_.faults.push_back(
        {.kind = fault_kind::unwritten,
         .detail = name_of_value(place, decoded_.size() > 1 ? 1 : 0) + " was not written, or only added to" +
                   variant_with_poison(decoded_, outcome_.variants, place, array.element)});
  }
}

void Trial::leave_out(const Contract& contract, std::vector<bool>& skipped) {
  for (const WeakerContract& weaker : operation_.weaker_contracts) {
    if (!chooses(contract, weaker.name, weaker.value)) continue;
    for (std::size_t item = 0; item < operation_.views(call_.sizes) && !scores_.empty(); ++item) {
      const std::size_t result = operation_.has_item_results() ? item : 0;
      if (skipped[result] || is_repeat(result) || weaker.covers(Item(call_, item))) continue;
      skipped[result] = true;
      counts_.left_out.push_back(result);
    }
  }
}

// A failure is the kernel's only if the reference stands. Once one has stood the deepest check, the kernel
// has failed whatever the others show, and they get the cheaper one.
void Trial::confirm_failures() {
  bool upheld = false;
  for (const std::size_t result : distinct_) {
    Score& score = scores_[result];
    for (std::size_t checked = SIZE_MAX; score.fails() && score.value != checked;) {
      checked = score.value;
      const bool changed = oracle_.confirm(result, checked, upheld ? Depth::next : Depth::deep);
      // Another result with the same inputs may have corrected the answer already.
      if (changed || !upheld || oracle_.first_equal(result) != result)
        score = scorer_.score(decoded_, result);
      // Otherwise each of many values with the same error would be confirmed in turn.
      if (!changed && score.error > clearly_past * score.budget) break;
    }
    upheld = upheld || (score.fails() && oracle_.settled(result));
  }
}

void Trial::confirm_worst() {
  const auto worst = std::ranges::max_element(distinct_, [&](std::size_t a, std::size_t b) {
    return is_worse(scores_[b].error, scores_[b].budget, scores_[a].error, scores_[a].budget);
  });
  if (worst == distinct_.end() || !oracle_.confirm(*worst, scores_[*worst].value, Depth::next)) return;
  oracle_.confirm_all(Depth::next);
  for (const std::size_t result : distinct_) scores_[result] = scorer_.score(decoded_, result);
}

void Trial::note_doubts() {
  const auto is_undefined = [](const Wanted& wanted) {
    return wanted.scale == unjudged && std::isnan(wanted.high);
  };
  for (const std::size_t result : distinct_) {
    const Doubt doubt = oracle_.doubt(result);
    const std::span<const Wanted> wanted = oracle_.wanted(result);
    const auto undefined = static_cast<std::size_t>(std::ranges::count_if(wanted, is_undefined));
    counts_.undefined += undefined;
    counts_.unsettled += doubt != Doubt::none ? 1 : 0;
    if (doubt == Doubt::loses_input_bits) {
      outcome_.untried =
          "the low bits of 64-bit inputs were not judged, since the reference reads them as doubles; write "
          "in.exact(x) there for in[x]";
    }
    counts_.rounded_in_double += doubt == Doubt::rounds_in_double ? 1 : 0;
    // A result in which nothing is defined tests nothing, and must not count as a case.
    if (doubt != Doubt::none || (undefined > 0 && undefined == wanted.size())) scores_[result] = {};
  }
}

const char* Trial::kind_of_error(std::size_t result) const {
  const Score& score = scores_[result];
  const double actual = got(result, score);
  const Wanted& wanted = oracle_.wanted(result)[score.value];
  if (!std::isfinite(actual) || std::isnan(wanted.high)) return fault_kind::not_finite;
  const auto error_of = [&](double value) {
    return std::abs(signed_error(oracle_.part_of(score.value).format, value, wanted));
  };
  // Only the strict measure tells the two zeros apart, and then the wrong one is infinitely wrong.
  const bool is_wrong_zero = actual == 0 && std::isinf(score.error);
  const bool is_clearly_signed = is_wrong_zero || error_of(0) > budgets_from_zero * score.budget;
  return error_of(-actual) <= score.budget && is_clearly_signed ? fault_kind::sign : fault_kind::accuracy;
}

void Trial::add_faults(std::size_t result) {
  if (const Score& score = scores_[result]; score.fails()) {
    outcome_.faults.push_back(
        {.kind = kind_of_error(result), .result = result, .error = score.error, .budget = score.budget});
  }
  for (const Rule& rule : operation_.rules) {
    if (rule.grade) {
      add_grade(rule, result);
    } else if (rule.scope == Scope::item && !obeys(rule, call_, result)) {
      outcome_.faults.push_back({.kind = rule.name, .result = result});
    }
  }
}

void Trial::add_grade(const Rule& rule, std::size_t result) {
  double budget = 0;
  for (const ResultPart& part : oracle_.parts())
    budget = std::max(budget, oracle_.budget(result, part.array, backend_));
  zeros_by_rules_.resize(scores_.size());
  Grade worst;
  for (std::size_t run = 0; run < decoded_.size(); ++run) {
    const Item outputs(decoded_[run], result);
    if (run > 0 && same_bits(operation_, Role::output, Item(decoded_[0], result), outputs)) continue;
    Grade grade = rule.grade(Item(call_, result), outputs, budget);
    zeros_by_rules_[result] = std::max(zeros_by_rules_[result], grade.zeros);
    if (grade.error <= worst.error) continue;
    worst = std::move(grade);
    if (run < outcome_.variants.size() && !outcome_.variants[run].empty())
      worst.detail += ", " + outcome_.variants[run];
  }
  // A value's own fault is worded from the score.
  Score& score = scores_[result];
  if ((!score.fails() || score.is_of_a_rule) && is_worse(worst.error, budget, score.error, score.budget))
    std::tie(score.error, score.budget, score.is_of_a_rule) = std::tuple(worst.error, budget, true);
  if (worst.error > budget)
    outcome_.faults.push_back({rule.name, result, worst.error, budget, std::move(worst.detail)});
}

Scorer::Zeros Trial::zeros(std::size_t result) const {
  const Scorer::Zeros of_values = scorer_.zeros(result, scores_[result].budget);
  const Grade::Zeros of_rules =
      zeros_by_rules_.empty() ? Grade::Zeros::unsaid : zeros_by_rules_[twins_[result]];
  if (of_rules == Grade::Zeros::unsaid || of_values == Scorer::Zeros::pass) return of_values;
  return of_rules == Grade::Zeros::break_it ? Scorer::Zeros::fail : Scorer::Zeros::pass;
}

bool Trial::obeys(const Rule& rule, const Call& inputs, std::size_t result) const {
  return std::ranges::all_of(raw_.empty() ? decoded_ : raw_, [&](const Call& outputs) {
    return rule.holds(Item(inputs, result), Item(outputs, result));
  });
}

std::string Trial::name_of_value(Place place, std::size_t run) const {
  if (call_.large) place.index = outcome_.positions[run][static_cast<std::size_t>(place.array)][place.index];
  return element_name(operation_[place.array], place.index, call_.whole_sizes());
}

std::optional<Place> Trial::place_of(const Fault& fault) const {
  if (!fault.result || !fault.detail.empty() || oracle_.wanted(*fault.result).empty()) return {};
  const std::size_t value = scores_[*fault.result].value;
  const ResultPart& part = oracle_.part_of(value);
  const std::span<const std::size_t> sample = call_.sample_of(part.array);
  return Place{part.array, sample.empty() ? value - part.first : sample[value - part.first]};
}

std::string Trial::raw_outputs(std::size_t result) const {
  const Item outputs(raw_.empty() ? decoded_[0] : raw_[0], result);
  std::string text;
  for (const ArrayId array : operation_.arrays_of(Role::output))
    text += (text.empty() ? "" : ", ") + describe_values(operation_[array], outputs[array], call_.sizes);
  return text;
}

double Trial::got(std::size_t result, const Score& score) const {
  const ResultPart& part = oracle_.part_of(score.value);
  return Item(decoded_[score.run], twins_[result])[part.array][score.value - part.first];
}

std::pair<double, double> Trial::range_got(std::size_t result, const ResultPart& part,
                                           std::size_t index) const {
  std::pair range(HUGE_VAL, -HUGE_VAL);
  for (const Call& outputs : decoded_) {
    const double value = outputs[part.array][result * part.size + index];
    if (std::isnan(value)) return {value, value};
    range = {std::min(range.first, value), std::max(range.second, value)};
  }
  return range;
}

const Fault* Trial::worst_fault(std::string_view kind, std::string (*class_of)(const std::string&)) const {
  const Fault* worst = nullptr;
  for (const Fault& fault : faults()) {
    if (class_of != nullptr ? class_of(fault.kind) != kind : fault.kind != kind) continue;
    if (worst == nullptr || is_worse(fault.error, fault.budget, worst->error, worst->budget)) worst = &fault;
  }
  return worst;
}

std::string Trial::explain(const Fault& fault) const {
  if (!fault.result || !fault.detail.empty()) return fault.detail;
  const std::size_t result = *fault.result;
  // A graded rule has worded its own fault.
  for (const Fault& own : faults()) {
    if (own.kind == fault.kind && own.result == result && !own.detail.empty()) return own.detail;
  }
  if (const auto rule = std::ranges::find(operation_.rules, fault.kind, &Rule::name);
      rule != operation_.rules.end()) {
    return fmt::format("got {}; wanted that {}", raw_outputs(result), rule->meaning);
  }
  const Score& score = scores_[result];
  if (oracle_.wanted(result).empty()) return "the result has no values";
  const ResultPart& part = oracle_.part_of(score.value);
  Wanted wanted = oracle_.wanted(result)[score.value];
  wanted.high = score.wanted_by_choice.value_or(wanted.high);
  const std::size_t index = result * part.size + score.value - part.first;
  const ArraySpec& array = operation_[part.array];
  std::string text = name_of_value({part.array, index}, score.run) + (operation_.decode ? " decoded" : "");
  if (const Column& column = decoded_[score.run].columns[static_cast<std::size_t>(part.array)];
      !column.remainders.empty()) {
    text += fmt::format(": got {:.0f}, wanted {:.0f}", column.exact(index),
                        static_cast<long double>(wanted.high) + wanted.low);
  } else if (std::isinf(wanted.allowance)) {
    text += fmt::format(": got {}, where a finite number is wanted", number_text(got(result, score)));
  } else {
    const auto text_of = [&](double value) {
      return is_floating(array.element) || operation_.decode ? number_text(value) : fmt::to_string(value);
    };
    text +=
        fmt::format(": got {}, wanted {}", text_of(got(result, score)),
                    text_of(std::isinf(wanted.high + wanted.low) ? wanted.high + wanted.low : wanted.high));
  }
  if (score.run < outcome_.variants.size() && !outcome_.variants[score.run].empty())
    text += ", " + outcome_.variants[score.run];
  if (std::isinf(score.error)) return text;
  text += fmt::format(" (error {}, budget {}", number_text(score.error, 3), number_text(score.budget, 6));
  if (operation_.measure.is_derived && !operation_.measure.in_last_place)
    text += fmt::format("; {} ulps", number_text(std::abs(got(result, score) - wanted.high - wanted.low) /
                                                     ulp_of(array.element, wanted.high),
                                                 3));
  return text + ")";
}

std::vector<double> Trial::signed_errors(std::size_t result) const {
  std::vector<double> errors;
  const std::span<const Wanted> wanted = oracle_.wanted(result);
  for (const ResultPart& part : oracle_.parts()) {
    for (std::size_t i = 0; i < part.size; ++i)
      errors.push_back(scorer_.error_of(part, decoded_[0], twins_[result], i, wanted[errors.size()]));
  }
  return errors;
}

bool Trial::is_correctly_rounded(std::size_t result) const {
  const std::span<const Wanted> wanted = oracle_.wanted(result);
  for (const ResultPart& part : oracle_.parts()) {
    const Element element = operation_[part.array].element;
    for (std::size_t i = 0; i < part.size; ++i) {
      const Wanted& own = wanted[part.first + i];
      const Wanted in_ulps{.high = own.high,
                           .low = own.low,
                           .scale = std::isfinite(own.high) ? ulp_of(element, own.high) : 1,
                           .has_absolute_scale = true};
      if (own.scale != unjudged &&
          std::abs(signed_error(part.format, Item(decoded_[0], twins_[result])[part.array][i], in_ulps)) >
              0.5)
        return false;
    }
  }
  return true;
}

void Trial::sample(const Pool& pool, std::size_t result, std::vector<double>& samples) const {
  if (scores_[result].judged && std::isfinite(scores_[result].error)) {
    pool.sample(Item(decoded_[0], twins_[result]), oracle_.wanted(result), samples);
  }
}

void Trial::judge_pools() {
  // The extremes of many repeats are no fair sample.
  if (call_.large) return;
  for (const Pool& pool : operation_.pools) {
    const Region& region = *std::ranges::find(operation_.regions, pool.region, &Region::name);
    std::vector<double> samples;
    for (std::size_t result = 0; result < scores_.size(); ++result) {
      if (region.contains(Item(call_, result))) sample(pool, result, samples);
    }
    const auto count = static_cast<double>(samples.size());
    const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
    const double noise =
        samples.size() >= pool.least_samples ? 0 : deviations_past_chance * pool.deviation / std::sqrt(count);
    if (!(std::abs(mean) > pool.budget + noise)) continue;
    outcome_.faults.push_back(
        {.kind = pool.name,
         .error = std::abs(mean),
         .budget = pool.budget,
         .detail = fmt::format("{} is {} over {} values, and its budget is {}", pool.meaning,
                               number_text(mean, 3), samples.size(), number_text(pool.budget, 6))});
  }
}

}  // namespace ulpgate
