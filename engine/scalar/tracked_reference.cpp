// One run of the tracker judges an item. Only where a kernel fails by that do further runs ask what else the
// same code could give: on the other side of a tie, past an overflow, or for inputs that have moved by a
// rounding.
#include <ulpgate/engine/scalar/tracked_reference.hpp>

#include <map>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/judge/wanted_value.hpp>
#include <ulpgate/reference/scalar/sketch.hpp>

namespace ulpgate {
namespace {

using formula::Value;
using Values = std::vector<Value>;
using Answer = std::vector<Wanted>;

constexpr Wanted owes_nothing{.high = std::numeric_limits<double>::quiet_NaN(), .scale = unjudged};
constexpr std::size_t most_groups_of_ties = 16;
constexpr std::size_t mixed_runs = 32;
constexpr std::size_t draws_for_a_median = 255;
// A bound has one rounding of each input, and the limit gives way to 8 of them.
constexpr double bounds_that_lift_the_limit = 8 / default_budget;
constexpr double three_digits = 0x1p-10;
constexpr std::size_t most_lifted_guards = 64;
constexpr double same_bound = 0x1p-20;

/// Which of a run's values one result has, in the judge's order.
struct Picks {
  struct Pick {
    std::size_t value = 0;
    std::size_t output = 0;
    /// Of a complex value, or else `value` again.
    std::size_t other_part = 0;
  };

  Picks(const ScalarRuns& runs, const Call& call) : starts(runs.starts(call)) {
    for (std::size_t output = 0; output < runs.outputs.size(); ++output) {
      const ArraySpec& array = runs.arrays[static_cast<std::size_t>(runs.outputs[output])];
      const std::span<const std::size_t> sample = call.sample_of(runs.outputs[output]);
      for (std::size_t i = 0; i < call.judged_values(runs.outputs[output], array); ++i) {
        const std::size_t offset = sample.empty() ? i : sample[i];
        all.push_back(
            {starts[output] + offset, output, starts[output] + (array.is_complex ? offset ^ 1U : offset)});
      }
    }
  }

  std::vector<std::size_t> starts;
  std::vector<Pick> all;
};

/// How often each was met, by its key.
using Ties = std::map<std::uint64_t, std::size_t>;

/// A loop that meets one tie again and again would never end if each went the other way.
struct Flips {
  bool operator()(std::uint64_t key, bool /*asks_for_equality*/) {
    const auto found = left.find(key);
    return found != left.end() && found->second > 0 && found->second-- > 0;
  }

  Ties left;
};

class TrackedRuns final : public PlainRuns {
 public:
  TrackedRuns(const ScalarRuns& runs, const scalar::Terms& terms, const Call& call)
      : runs_(runs), call_(call), picks_(runs, call), tracker_(terms, 0) {}

  std::optional<PlainErrors> errors_of(std::size_t value) override {
    const std::size_t item = value / picks_.all.size();
    const auto [known, is_new] = by_item_.try_emplace(item);
    auto& errors = known->second;
    if (is_new) {
      runs_.run(tracker_, Item(call_, item),
                [&](const scalar::Real& x) { errors.push_back(tracker_.errors_of(x)); });
      work_ += static_cast<double>(tracker_.steps);
    }
    return errors.empty() ? std::nullopt : errors[picks_.all[value % picks_.all.size()].value];
  }
  double work() const override { return work_; }

 private:
  const ScalarRuns& runs_;
  const Call& call_;
  Picks picks_;
  scalar::Tracker tracker_;
  std::map<std::size_t, std::vector<std::optional<PlainErrors>>> by_item_;
  double work_ = 0;
};

// For each output, on realistic inputs.
std::vector<double> typical_sizes(const ScalarRuns& runs, const Operation& operation) {
  std::vector<std::vector<double>> sizes(runs.outputs.size(), {0.0});
  scalar::Sketch sketch;
  for (std::size_t draw = 0; draw < draws_for_a_median; ++draw) {
    Random random(0, draw);
    const Call call =
        realistic_item(operation, operation.sizes_of_one_item(equal_sizes(operation, 2)), random);
    if (!in_domain(operation, Item(call, 0))) continue;
    std::vector<double> values;
    runs.run(sketch, Item(call, 0), [&](const scalar::Real& x) { values.push_back(std::abs(x.nearest)); });
    for (const Picks::Pick& pick : Picks(runs, call).all) {
      if (std::isfinite(values[pick.value])) sizes[pick.output].push_back(values[pick.value]);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& own : sizes) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

class TrackedReference final : public BoundedReference {
 public:
  TrackedReference(SharedRuns runs, const TrackedTolerance& tolerance, const Operation& operation)
      : runs_(std::move(runs)), tolerance_(tolerance) {
    if (!tolerance.is_pointwise) return;
    typical_ = typical_sizes(*runs_, operation);
    double coarsest = 2 * tolerance.terms.grid.unit;
    for (const ArraySpec& array : operation.arrays)
      coarsest = std::max(coarsest, is_floating(array.element) ? epsilon(array.element) : 0);
    largest_loss_ =
        std::max(std::sqrt(coarsest), tolerance.is_run_as_it_is ? three_digits : 0) / default_budget;
  }

  void screen(const Call& call, std::span<Wanted> wanted) const override {
    const Picks picks(*runs_, call);
    scalar::Tracker tracker(tolerance_.terms, 0);
    Values values;
    for (std::size_t item = 0, size = picks.all.size(); item * size < wanted.size(); ++item) {
      evaluate(tracker, Item(call, item), values);
      for (std::size_t i = 0; i < size; ++i) wanted[item * size + i] = limited(values, picks.all[i]);
    }
  }

  void refine(const Call& call, std::span<const std::size_t> numbers,
              const std::function<bool(std::size_t)>& suffices, std::span<Wanted> wanted) const override {
    const Picks picks(*runs_, call);
    const std::size_t size = picks.all.size();
    std::map<std::size_t, std::vector<std::size_t>> by_item;
    for (const std::size_t number : numbers) by_item[number / size].push_back(number);
    Values values;
    for (int level = 1; level <= formula::top_level; ++level) {
      scalar::Tracker tracker(tolerance_.terms, level);
      for (auto& [item, open] : by_item) {
        if (open.empty()) continue;
        evaluate(tracker, Item(call, item), values);
        std::erase_if(open, [&](std::size_t number) {
          const Wanted before = std::exchange(wanted[number], limited(values, picks.all[number % size]));
          // The plain runs are random, and another level must not move a verdict by another draw.
          if (before.scale >= 0 && wanted[number].scale >= 0 &&
              wanted[number].scale <= default_budget * before.scale &&
              before.radius <= before.scale / default_budget &&
              std::abs(wanted[number].high - before.high) <= before.scale + same_bound * before.allowance)
            wanted[number].scale = before.scale;
          return suffices(number);
        });
      }
    }
  }

  std::vector<Answer> other_answers(const Call& call, std::size_t result,
                                    std::span<const Wanted> wanted) const override {
    const Picks picks(*runs_, call);
    const Item item(call, result);
    std::vector<std::uint64_t> ties;
    scalar::Tracker tracker(tolerance_.terms, 0);
    tracker.takes_other_side = [&](std::uint64_t key, bool) {
      ties.push_back(key);
      return false;
    };
    Values values;
    evaluate(tracker, item, values);
    std::vector<Answer> answers;
    if (!ties.empty()) add_other_sides(item, picks, ties, wanted, answers);
    if (tracker.may_overflow() || tracker.is_undecided()) add_overflows(item, picks, wanted, answers);
    if (std::ranges::any_of(picks.all, [&](const Picks::Pick& pick) {
          return limited(values, pick).scale != unlimited(values, pick).scale;
        }))
      add_without_limit(item, picks, wanted, answers);
    if (tolerance_.is_run_as_it_is) add_own_result(item, picks, wanted, answers);
    return answers;
  }

  Answer answer_given(const Call&, std::size_t, std::span<const Wanted>, const Given&) const override {
    return {};
  }

  std::unique_ptr<PlainRuns> plain_runs(const Call& call) const override {
    return std::make_unique<TrackedRuns>(*runs_, tolerance_.terms, call);
  }

 private:
  // There are none if this level cannot tell which branch the code takes.
  void evaluate(scalar::Tracker& tracker, Item item, Values& values) const {
    values.clear();
    runs_->run(tracker, item,
               [&](const scalar::Real& x) { values.push_back(tracker.value_of(x, tolerance_.admits_nan)); });
  }

  // A complex value's error may lie in either part.
  static Value with_modulus(const Values& values, const Picks::Pick& pick) {
    Value value = values[pick.value];
    if (const Value& other = values[pick.other_part];
        pick.other_part != pick.value && std::isfinite(other.high)) {
      value.other_part = other.high;
      value.bound = std::hypot(value.bound, other.bound);
    }
    return value;
  }

  Wanted wanted_from(const Value& value, const Picks::Pick& pick) const {
    if (std::isinf(value.bound) && value.radius < HUGE_VAL) return owes_nothing;
    const Element element = runs_->arrays[static_cast<std::size_t>(runs_->outputs[pick.output])].element;
    return wanted_of(value, element, tolerance_.floor, {});
  }

  Wanted unlimited(const Values& values, const Picks::Pick& pick) const {
    return values.empty() ? Wanted{.radius = HUGE_VAL} : wanted_from(with_modulus(values, pick), pick);
  }

  Wanted limited(const Values& values, const Picks::Pick& pick) const {
    if (values.empty() || typical_.empty()) return unlimited(values, pick);
    Value value = with_modulus(values, pick);
    value.bound = std::min(value.bound, largest_loss_ * std::max(value.size(), typical_[pick.output]));
    return wanted_from(value, pick);
  }

  // Any of the ties may go either way. Where there are several, a value may move by the sum of what each
  // does.
  void add_other_sides(Item item, const Picks& picks, const std::vector<std::uint64_t>& ties,
                       std::span<const Wanted> wanted, std::vector<Answer>& answers) const {
    Ties all;
    for (const std::uint64_t key : ties) ++all[key];
    std::vector<Ties> groups(std::min(all.size(), most_groups_of_ties));
    std::size_t next = 0;
    for (const auto& tie : all) groups[next++ % groups.size()].insert(tie);
    if (groups.size() > 1) groups.push_back(all);
    bool is_noise = false;
    Answer between(wanted.begin(), wanted.end());
    for (const auto& group : groups) {
      const Values values = settled_values(*runs_, item, tolerance_.terms, Flips{group});
      if (tolerance_.is_run_as_it_is && !is_noise) is_noise = divides_by_noise(item, group);
      if (values.empty()) continue;
      Answer& answer = answers.emplace_back();
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Wanted other = unlimited(values, picks.all[i]);
        // The other side may guard against this input, and then the code itself gives nothing there.
        const Value& value = values[picks.all[i].value];
        const bool is_guarded = value.kind == formula::Class::undefined && !std::isinf(value.bound);
        answer.push_back(is_guarded ? wanted[i] : other);
        if (is_guarded || between[i].scale == unjudged || !std::isfinite(other.high - wanted[i].high))
          continue;
        if (&group != &groups.back() || groups.size() == 1)
          between[i].allowance += std::abs(other.high - wanted[i].high);
        between[i].scale = std::max(between[i].scale, other.scale);
      }
    }
    if (ties.size() > 1) {
      answers.push_back(std::move(between));
      add_mixed_sides(item, picks, ties.size(), wanted, answers);
    }
    if (!is_noise) return;
    for (Wanted& one : answers.emplace_back(wanted.begin(), wanted.end())) {
      if (std::isfinite(one.high)) one.allowance = std::numeric_limits<double>::max();
    }
  }

  // Which of several equal candidates wins depends on each tie, and a tie that goes the other way brings new
  // ones.
  void add_mixed_sides(Item item, const Picks& picks, std::size_t ties, std::span<const Wanted> wanted,
                       std::vector<Answer>& answers) const {
    // Long runs are left to the answers above.
    for (std::size_t run = 0; run < mixed_runs && ties <= most_groups_of_ties; ++run) {
      const Values values = settled_values(
          *runs_, item, tolerance_.terms, [run, ties, met = std::size_t{0}](std::uint64_t, bool) mutable {
            return ++met <= 4 * most_groups_of_ties && (run < ties ? met == run + 1 : mix(run, met) % 2 == 0);
          });
      if (values.empty()) continue;
      Answer& answer = answers.emplace_back(wanted.begin(), wanted.end());
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Wanted other = limited(values, picks.all[i]);
        if (other.scale != unjudged) answer[i] = other;
      }
    }
  }

  // A test such as `pivot == 0` does not stop a kernel whose pivot is only rounding. Any finite result may
  // follow.
  bool divides_by_noise(Item item, const Ties& ties) const {
    scalar::Tracker tracker(tolerance_.terms, 0);
    Flips flips{ties};
    std::size_t lifted = 0;
    tracker.takes_other_side = [&](std::uint64_t key, bool asks_for_equality) {
      return asks_for_equality ? ++lifted <= most_lifted_guards : flips(key, false);
    };
    runs_->attempt(tracker, item, ignore_value);
    return lifted > 0 && tracker.has_divided_by_noise();
  }

  // What the code itself gives is no fault of a kernel, however far that is from the exact value.
  void add_own_result(Item item, const Picks& picks, std::span<const Wanted> wanted,
                      std::vector<Answer>& answers) const {
    scalar::Sketch sketch;
    sketch.rounds_to_float = tolerance_.terms.grid.unit > std::numeric_limits<double>::epsilon();
    std::vector<double> own;
    if (!runs_->attempt(sketch, item, [&](const scalar::Real& x) { own.push_back(x.nearest); })) return;
    Answer& answer = answers.emplace_back(wanted.begin(), wanted.end());
    for (std::size_t i = 0; i < answer.size(); ++i) {
      const double value = own[picks.all[i].value];
      if (answer[i].scale == unjudged) continue;
      if (!std::isfinite(value) || !std::isfinite(answer[i].high)) answer[i] = must_match(value);
      answer[i].high = value;
      answer[i].low = 0;
    }
  }

  // Where the code itself overflows on its way, a kernel may give what the code then does.
  void add_overflows(Item item, const Picks& picks, std::span<const Wanted> wanted,
                     std::vector<Answer>& answers) const {
    scalar::Terms terms = tolerance_.terms;
    terms.overflows = true;
    const Values values = settled_values(*runs_, item, terms);
    if (values.empty()) return;
    for (const double special : not_finite) {
      Answer& answer = answers.emplace_back();
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Value& value = values[picks.all[i].value];
        answer.push_back(value.kind == formula::Class::finite || std::isinf(value.bound)
                             ? limited(values, picks.all[i])
                         : std::isfinite(wanted[i].high) || std::isnan(value.high) ? must_match(special)
                                                                                   : wanted[i]);
      }
    }
  }

  // The limit gives way as far as the inputs' own roundings, or an underflow, move the value.
  void add_without_limit(Item item, const Picks& picks, std::span<const Wanted> wanted,
                         std::vector<Answer>& answers) const {
    scalar::Terms terms = tolerance_.terms;
    terms.rounds_steps = false;
    const Values of_inputs = settled_values(*runs_, item, terms);
    Values values = settled_values(*runs_, item, tolerance_.terms);
    if (values.empty()) return;
    Answer& answer = answers.emplace_back();
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const Picks::Pick& pick = picks.all[i];
      Value value = with_modulus(values, pick);
      if (!of_inputs.empty())
        value.bound = std::min(value.bound, bounds_that_lift_the_limit * with_modulus(of_inputs, pick).bound);
      const Wanted lifted = wanted_from(value, pick);
      answer.push_back(wanted[i]);
      answer[i].scale = lifted.scale == unjudged ? unjudged : std::max(wanted[i].scale, lifted.scale);
    }
  }

  SharedRuns runs_;
  TrackedTolerance tolerance_;
  /// Empty where there is no limit.
  std::vector<double> typical_;
  double largest_loss_ = 0;
};

}  // namespace

void judge_by(const SharedRuns& runs, const TrackedTolerance& tolerance, Operation& operation) {
  operation.bounded_reference = std::make_shared<TrackedReference>(runs, tolerance, operation);
}

}  // namespace ulpgate
