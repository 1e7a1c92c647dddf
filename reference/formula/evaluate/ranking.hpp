// The terms of one range in descending order, as far as some depth, and the places that each may take while
// all move within their tolerances. A term may have a rank unless too many are surely above it, or below.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include <ulpgate/reference/formula/numbers/fast.hpp>

namespace ulpgate::formula {

/// A number in a form that compares member by member, whatever its exponent. NaN is the largest.
struct Ordinal {
  double era = 0;
  double high = 0;
  double low = 0;

  static Ordinal of(const Fast& x);
  Fast value() const;
  auto operator<=>(const Ordinal&) const = default;  // NOLINT(modernize-use-nullptr): it sees a 0 here
};

class Ranking {
 public:
  enum class State : std::uint8_t { known, unknown, undefined };

  /// A term may move by `budget` times its bound, and by `floor`.
  Ranking(std::size_t depth, double budget, double floor) : depth_(depth), budget_(budget), floor_(floor) {}

  /// Whether a term near this double is surely too far down to matter.
  bool is_beaten(double value, double radius, double bound) const {
    return value + 0x1p-40 * std::abs(value) + 2 * (radius + budget_ * bound) < plain_threshold_;
  }
  /// In ascending order of position.
  void add(std::int64_t position, const Fast& value, Rough bound);
  void finish();

  /// It can answer for the ranks below this.
  std::size_t depth() const { return depth_; }
  /// Among equal terms the first comes first.
  std::int64_t position_at(std::size_t rank) const { return terms_[order_[rank]].position; }
  /// How far the value of a rank may move, as a bound.
  Rough bound_at(std::size_t rank) const;
  /// Whether more than one term may have the rank.
  bool is_open(std::size_t rank) const;
  bool admits(std::size_t rank, std::int64_t position) const;
  /// The terms that may have some rank within the depth.
  std::size_t rivals() const { return terms_.size(); }
  std::int64_t rival(std::size_t place) const { return terms_[place].position; }
  /// All of several terms tie, since some have lost all their digits. That tests nothing.
  bool is_blunt() const { return is_blunt_; }

  State state = State::known;
  /// Some term follows a choice or a comparison that may go either way.
  bool follows_a_tie = false;

 private:
  struct Term {
    std::int64_t position = 0;
    Ordinal value;
    Ordinal least;
    Ordinal most;
  };

  bool is_surely_below(const Ordinal& most, const Ordinal& least) const;
  /// The greatest of one end of the terms' ranges, one past the depth and in descending order.
  std::vector<Ordinal> greatest(Ordinal Term::*end) const;
  void drop_beaten();

  std::size_t depth_;
  double budget_;
  double floor_;
  std::vector<Term> terms_;
  std::vector<std::size_t> order_;
  std::vector<Ordinal> leasts_;
  std::vector<Ordinal> mosts_;
  std::size_t kept_ = 0;
  double plain_threshold_ = -infinity;
  bool has_dropped_ = false;
  bool has_wide_term_ = false;
  bool is_blunt_ = false;
};

}  // namespace ulpgate::formula
