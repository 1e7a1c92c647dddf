// Which of the tied terms a kernel is taken to have chosen for each rank. No term gets two ranks. A choice
// that an output shows is the kernel's own, and the hidden ones are tried in turn, the latest fastest.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include <ulpgate/reference/formula/evaluate/ranking.hpp>

namespace ulpgate::formula {

/// A ranking's step, and the values of the indices that it depends on.
using RankingKey = std::vector<std::int64_t>;

class Choices {
 public:
  /// What the output that is being evaluated says of the `argkth` with this step.
  struct Shown {
    int step = 0;
    double position = 0;
    /// The kernel gave others too, in repeats of the same inputs.
    bool is_one_of_several = false;
  };
  struct Chosen {
    std::int64_t position = 0;
    /// The kernel may as well have chosen another.
    bool is_hidden = false;
  };

  /// `stage` counts the values that the caller evaluates.
  void begin(std::size_t stage, std::optional<Shown> shown) {
    stage_ = stage;
    shown_ = shown;
  }
  /// For a rank that is open.
  Chosen choose(int step, const RankingKey& key, const std::shared_ptr<const Ranking>& ranking,
                std::size_t rank);
  /// Moves the latest hidden choice that has another term left, and forgets those after it. Returns the stage
  /// at which it was made, or nothing if all have been tried.
  std::optional<std::size_t> choose_again();

 private:
  struct Taken {
    std::map<std::size_t, Chosen> by_rank;
    std::set<std::int64_t> positions;
  };
  struct Decision {
    Taken* taken = nullptr;
    std::size_t rank = 0;
    std::size_t stage = 0;
    /// Null if there is nothing else to try.
    std::shared_ptr<const Ranking> ranking;
    std::size_t next_rival = 0;
    std::int64_t first_tried = 0;
  };

  std::map<RankingKey, Taken> taken_;
  std::vector<Decision> decisions_;
  std::size_t stage_ = 0;
  std::optional<Shown> shown_;
};

}  // namespace ulpgate::formula
