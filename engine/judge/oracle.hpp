// What is right for one call, by position in its outputs. Every backend is judged against the same Oracle.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

// The table of exact values behind an Oracle, and what fills it in. It has one slot for each distinct item of
// a call, however often that repeats.

/// One output's values within a result.
struct ResultPart {
  ArrayId array{};
  std::size_t first = 0;
  std::size_t size = 0;
  /// The format in which its errors are counted.
  Format format = Format::f64;
  ValueRange range;
};

/// How far a check of the reference goes: to the next precision, or also to one that cancellation cannot
/// fool.
enum class Depth { next, deep };

/// Why an answer cannot be believed.
enum class Doubt { none, unsettled, rounds_in_double, loses_input_bits };

struct Answers {
  struct Slot {
    /// The first item that has these inputs, and how many do.
    std::size_t item = 0;
    std::size_t copies = 0;
    double budget = 0;
    Doubt doubt = Doubt::none;
  };

  /// Refers to both arguments. No value is evaluated yet.
  Answers(const Operation& of, const Call& on);

  std::size_t slot_of(std::size_t item) const { return slot_of_listed[call.source_of(item)]; }
  std::span<Wanted> in(std::size_t slot) { return std::span(values).subspan(slot * size, size); }
  const ResultPart& part_of(std::size_t value) const;
  void set_scales(std::span<Wanted> wanted) const;

  const Operation& operation;
  const Call& call;
  std::vector<ResultPart> parts;
  /// The values of one slot: an item's result, or its terms of a sum.
  std::size_t size = 0;
  std::vector<std::size_t> slot_of_listed;
  std::vector<Slot> slots;
  std::vector<Wanted> values;
};

/// Fills in a table as fast as the reference can, and makes sure of parts of it when asked. Each `confirm`
/// returns whether an answer proved wrong.
class Evaluator {
 public:
  /// A slot, and a random number to choose among its values by.
  using Lot = std::pair<std::size_t, std::uint64_t>;

  virtual ~Evaluator() = default;
  virtual bool confirm(std::size_t slot, std::size_t value, Depth depth) = 0;
  virtual bool confirm_all(Depth depth) = 0;
  virtual bool confirm_sample(std::span<const Lot> lots) = 0;
  virtual bool is_confirmed(std::size_t slot, std::size_t value) const = 0;
  /// See BoundedReference.
  virtual std::vector<std::vector<Wanted>> other_answers(std::size_t /*slot*/) const { return {}; }
  virtual std::vector<Wanted> answer_given(std::size_t /*slot*/, const Given& /*given*/) const { return {}; }
  virtual std::unique_ptr<PlainRuns> plain_runs() const { return nullptr; }
};

/// For `Operation::references`, and for `Operation::bounded_reference`. Each refers to the table.
std::unique_ptr<Evaluator> evaluate_by_precisions(Answers& answers);
std::unique_ptr<Evaluator> evaluate_by_bounds(Answers& answers);

/// Each answer stays at the lowest precision that has not been contradicted. A result is what the measure
/// sees at once: an item of a map, or else the whole call.
class Oracle {
 public:
  /// Refers to both arguments.
  Oracle(const Operation& operation, const Call& call);
  Oracle(const Oracle&) = delete;
  Oracle& operator=(const Oracle&) = delete;

  std::size_t results() const { return operation_.results(answers_.call.sizes); }
  const std::vector<ResultPart>& parts() const { return answers_.parts; }
  const ResultPart& part_of(std::size_t value) const { return answers_.part_of(value); }
  std::span<const Wanted> wanted(std::size_t result) const;
  /// Further answers that are right as well. Only a result that has failed needs them.
  std::vector<std::vector<Wanted>> other_answers(std::size_t result) const;
  /// See BoundedReference.
  std::vector<Wanted> answer_given(std::size_t result, const Given& given) const {
    return operation_.sums_items() ? std::vector<Wanted>()
                                   : evaluator_->answer_given(answers_.slot_of(result), given);
  }
  /// Null unless the reference bounds its own error. They know a result's value by its `number_of`.
  std::unique_ptr<PlainRuns> plain_runs() const { return evaluator_->plain_runs(); }
  std::size_t number_of(std::size_t result, std::size_t value) const {
    return answers_.slot_of(result) * answers_.size + value;
  }
  /// The first result whose item has the same inputs as this one's.
  std::size_t first_equal(std::size_t result) const { return result == 0 ? 0 : slots_of(result)[0].item; }

  /// The budget of one output, without what a sum adds to it.
  double budget(std::size_t result, ArrayId output, const std::string& backend) const;
  /// With what an uncompensated sum adds for the terms that can round.
  double with_sum(double budget) const;

  /// Checks the answer that holds `value`, and raises its precision until it stands. Returns whether it
  /// changed.
  bool confirm(std::size_t result, std::size_t value = 0, Depth depth = Depth::deep);
  bool confirm_all(Depth depth);
  /// Confirms some items, chosen by `salt`, and all of them if any of those changes.
  void confirm_sample(std::uint64_t salt);
  bool is_confirmed(std::size_t result, std::size_t value) const;

  Doubt doubt(std::size_t result) const;
  bool settled(std::size_t result) const { return doubt(result) == Doubt::none; }

 private:
  /// Those that a result comes of: its own, or all terms of a sum.
  std::span<const Answers::Slot> slots_of(std::size_t result) const;
  void add_up();

  const Operation& operation_;
  Answers answers_;
  std::unique_ptr<Evaluator> evaluator_;
  std::vector<Wanted> total_;
  std::size_t nonzero_terms_ = 0;
  bool sum_is_exact_ = false;
};

}  // namespace ulpgate
