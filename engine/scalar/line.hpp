// The inputs that one number moves an item along, and the places on the way at which a comparison turns.
#pragma once

#include <ulpgate/engine/scalar/runs.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reference/scalar/sketch.hpp>

namespace ulpgate {

/// The number is one value of an input, or a factor of a row, of the input, or of all inputs of its scope.
struct Move {
  enum class Kind { value, row, array, all };
  Kind kind = Kind::value;
  ArrayId array{};
};

/// What one comparison did in a run.
struct Passage {
  /// How often its left side was the smaller, equal, and the larger.
  std::array<std::uint32_t, 3> orders{};
  double least_margin = HUGE_VAL;

  bool is_reached() const { return orders != std::array<std::uint32_t, 3>{}; }
};

/// What a search works with.
struct Terrain {
  SharedRuns runs;
  /// Its arrays and its domain.
  Operation operation;
  /// Whether a search may go there, but for the sizes of what the code computes.
  Predicate may_go;
  /// No value that it computes may be larger.
  double largest = HUGE_VAL;
};

/// Places are the ordinals of the moved input's element.
class Line {
 public:
  /// `start` has one item. `choice` says which value or row moves.
  Line(const Terrain& terrain, Call start, Move move, std::uint64_t choice);

  /// Writes the inputs there. Returns whether the search may go there.
  bool go_to(std::int64_t place);
  const Call& call() const { return call_; }
  /// For each branch. Empty where the search may not go, or the code does not end.
  std::vector<Passage> passages_at(std::int64_t place);

  struct Station {
    std::int64_t place = 0;
    std::vector<Passage> passages;
  };
  /// Ascending places that span as much of the line as lies in the domain.
  std::vector<Station> stations(Random& random);

  /// Two neighbours between which this branch turns, if the stations lead to any.
  std::optional<Bracket<std::int64_t>> find_turn(std::size_t branch, const std::vector<Station>& stations,
                                                 Random& random);

  /// A place up to a sixteenth of its size from that one, or up to a sixteenth from a zero.
  std::int64_t beside(std::int64_t place, double side, double share) const;

  Element element() const { return element_; }
  Move move() const { return move_; }
  double number_at(std::int64_t place) const { return from_ordinal(element_, place); }
  std::uint64_t steps_taken() const { return steps_taken_; }

 private:
  bool sketch_at(std::int64_t place);
  std::int64_t edge_toward(std::int64_t end);
  std::optional<std::size_t> first_to_turn(Bracket<std::int64_t> places);
  std::optional<Bracket<std::int64_t>> close_in(std::size_t branch, Station from, const Station& to);
  std::optional<Station> into_a_dip(std::size_t branch, std::int64_t low, const Station& middle,
                                    std::int64_t high);

  const Terrain* terrain_;
  Call start_;
  Call call_;
  Move move_;
  Element element_;
  /// Of the values that move.
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  std::int64_t origin_ = 0;
  scalar::Sketch sketch_;
  std::uint64_t steps_taken_ = 0;
};

/// Whether the two sides are within an eighth of each other, or of a zero.
bool is_near_its_turn(const scalar::Decision& decision);

}  // namespace ulpgate
