// What is right for one call, by position in its outputs. Every backend is judged against the same Oracle.
#pragma once

#include <ulpgate/engine/judge/answers.hpp>

namespace ulpgate {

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
