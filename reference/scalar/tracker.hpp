// Runs a scalar reference exactly. Beside each value it carries the bound and the plain runs, by the rules of
// formulas. docs/reference/scalar-references.md says where code needs more than those.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include <ulpgate/reference/formula/evaluate/cell.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>
#include <ulpgate/reference/scalar/lanes.hpp>
#include <ulpgate/reference/scalar/metered.hpp>

namespace ulpgate::formula {
class Ball;
}

namespace ulpgate::scalar {

/// The arithmetic that a kernel is taken to have.
struct Terms {
  formula::Grid grid;
  double largest = 0;
  /// Without this, only inputs and constants have errors, and what underflows.
  bool rounds_steps = true;
  /// With this, a value that may pass `largest` becomes infinite.
  bool overflows = false;
};

/// A value in a run.
struct Track {
  formula::Cell<formula::Fast> cell;
  Lanes lanes;
  /// Its place among the balls, from 1.
  std::uint32_t ball = 0;
  /// It is an input or a constant, but for its sign.
  bool is_verbatim = false;
  /// A kernel that takes the same steps has just this value.
  bool is_exact = false;
  /// Its lanes come of plain runs, and not of its bound.
  bool is_followed = true;
  /// It is not finite, where a kernel's value may be.
  bool is_wild = false;
  /// A step has read it before.
  mutable bool is_used = false;
};

/// Is asked at each comparison or rounding to a whole number that a kernel may decide otherwise, and says
/// whether this run does. Equal ties have equal keys.
using TieBreak = std::function<bool(std::uint64_t key, bool asks_for_equality)>;

class Tracker final : public Metered {
 public:
  /// `level` is one of formula::level_bits.
  Tracker(const Terms& terms, int level);
  ~Tracker() override;
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  void compute(Step step, const Real& a, const Real& b, Real& result) override;
  bool compare(Relation relation, const Real& a, const Real& b, Site site) override;

  /// These take a number of the latest run. What has no value is `undefined`, and has an infinite bound if a
  /// kernel may give anything for it.
  formula::Value value_of(const Real& x, bool admits_nan);
  std::optional<PlainErrors> errors_of(const Real& x);

  bool may_overflow() const { return may_overflow_; }
  /// By a value whose bound reaches zero.
  bool has_divided_by_noise() const { return has_divided_by_noise_; }
  /// The run was stopped at a comparison that needs a higher level.
  bool is_undecided() const { return is_undecided_; }

  TieBreak takes_other_side;

 private:
  /// A constant or an input that was met lately.
  struct Met {
    std::array<std::uint64_t, 4> number{};
    std::optional<Track> track;
  };
  static constexpr std::size_t met_for_each_operand = 32;

  void restart() override;
  /// It lasts until the next call for that operand, 0 or 1.
  const Track& track_of(const Real& x, std::size_t operand);
  Track new_track(const Real& x) const;
  formula::Ball ball_of(const Track& x) const;
  void keep(formula::Ball ball, Track& result);
  Track computed(Step step, const Track& a, const Track& b);
  Track added(const Track& a, const Track& b);
  Track multiplied(const Track& a, const Track& b, bool divides);
  Track applied(formula::Function function, const Track& a, const Track& b);
  Track stepped(formula::Function function, const Track& x);
  void settle(const Track& a, const Track& b, Track& result, const JoinedSum* sum = nullptr);
  void limit_by_lanes(Track& result);
  bool is_held(const formula::Fast& x) const;
  Rough reach_in_a_comparison(const Track& x) const;
  bool flips(std::uint64_t salt, double a, double b, bool asks_for_equality) const;

  Terms terms_;
  int level_;
  formula::Arithmetic<formula::Fast> arithmetic_;
  Rough underflow_;
  Rough least_normal_;
  std::unique_ptr<std::deque<formula::Ball>> balls_;
  std::vector<Met> met_ = std::vector<Met>(2 * met_for_each_operand);
  std::uint64_t run_ = 0;
  /// This level's own rounding, as a part of a kernel's.
  Rough own_rounding_;
  bool may_overflow_ = false;
  bool has_divided_by_noise_ = false;
  bool is_undecided_ = false;
  bool compared_wild_ = false;
};

}  // namespace ulpgate::scalar
