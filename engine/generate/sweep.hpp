// The stage "generate": a Sweep gives the calls that an operation is judged on.
#pragma once

#include <set>

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

/// One call with its inputs made, and where each came from.
struct Batch {
  Call call;
  /// The region of each distinct item. A longer call repeats these items in turn.
  std::vector<std::uint32_t> regions;
  std::optional<std::uint32_t> shared_region;
  /// Regions that made an input which only the configuration ruled out.
  std::vector<std::uint32_t> excluded;
  std::optional<std::size_t> straddled;
  std::size_t first_case = 0;
  Handling handling;
  /// No valid call could be made, so there is nothing to run.
  bool is_void = false;
  /// Its noise and bias are judged with those of the others in its series.
  bool is_of_a_series = false;

  std::uint32_t region_of(std::size_t item) const { return regions[item % regions.size()]; }
};

class DomainSearch;

/// The calls that an operation is judged on. Each can be made on its own, on any thread.
class Sweep {
 public:
  /// Refers to `operation`, which must outlive it.
  Sweep(const Operation& operation, std::uint64_t seed, Effort effort);
  /// With no calls of its own, for `sample` and `make`.
  Sweep(const Operation& operation, std::uint64_t seed);
  /// Only the given calls, which must lie in the domain.
  Sweep(const Operation& operation, std::vector<Call> given);
  ~Sweep();
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;

  const Operation& operation() const { return operation_; }
  const std::vector<Region>& regions() const { return regions_; }
  std::optional<std::uint32_t> find_region(std::string_view name) const;
  std::size_t size() const { return given_.size() + plan_.size(); }
  /// False if it has only given calls.
  bool generates() const { return !keys_.empty(); }
  /// How many cases it sets out to make.
  std::size_t planned_cases() const {
    return !plan_.empty() ? plan_.back().first_case + plan_.back().items.size() : 0;
  }
  /// Those of its calls that are not large.
  std::set<Sizes> planned_shapes() const;
  /// Equal for two sweeps that make the same calls, if their regions mean the same.
  std::uint64_t digest() const;

  /// About the bytes that a call takes, from its making to its verdict.
  std::size_t memory_of(std::size_t index) const;
  std::size_t memory_of(const PlannedCall& planned) const;
  /// Whether some of its own calls can have strides.
  bool has_plain_calls() const { return std::ranges::any_of(plan_, &Sizes::empty, &PlannedCall::listed); }
  double price_of(std::size_t index) const {
    return index < given_.size() ? 0 : plan_[index - given_.size()].price;
  }

  Batch batch(std::size_t index) const;
  Batch make(const PlannedCall& planned) const;
  /// A call whose items all come from one region, with the realistic shared arrays unless told otherwise.
  Batch sample(std::uint32_t region, const Sizes& sizes, std::uint32_t variant = 0,
               std::optional<std::uint32_t> shared_region = {}) const;
  /// The same with any other sizes small.
  Batch sample(std::uint32_t region, std::size_t count, std::uint32_t variant = 0,
               std::optional<std::uint32_t> shared_region = {}) const;
  /// For such a call of at most `distinct` different items. `variant` chooses all draws.
  PlannedCall plan_sample(std::uint32_t region, const Sizes& sizes, std::size_t distinct,
                          std::uint32_t variant, std::optional<std::uint32_t> shared_region = {}) const;

  /// The first region of a scope, which is the realistic one.
  std::optional<std::uint32_t> first_region(Scope scope) const;
  /// The shared arrays' region of the same pattern.
  std::optional<std::uint32_t> partner_of(std::uint32_t region) const;
  std::uint32_t realistic_region() const { return first_region(Scope::item).value(); }

 private:
  void set_keys(std::uint64_t seed);
  Batch classify(const Call& call) const;
  bool try_region(Draw draw, bool searches, Draft item, Batch& batch) const;
  std::optional<std::uint32_t> draw_or_stand_in(Draw draw, bool searches, Draft item, Batch& batch) const;
  bool try_straddle(std::size_t cutoff, Draw draw, Draft below, Draft above) const;
  void draw_items(const PlannedCall& planned, Batch& batch) const;
  void broadcast(Batch& batch) const;

  const Operation& operation_;
  /// Those of `all_regions`, which a sweep's own begin with.
  std::vector<Region> declared_;
  std::vector<Region> regions_;
  std::vector<std::uint64_t> keys_;
  std::vector<Call> given_;
  std::vector<PlannedCall> plan_;
  std::unique_ptr<const DomainSearch> search_;
};

}  // namespace ulpgate
