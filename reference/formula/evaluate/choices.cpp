// Keeps the choices as a stack, which a search takes back from the top.
#include <ulpgate/reference/formula/evaluate/choices.hpp>

#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::formula {
namespace {

// The one that has the rank by its exact value, or else any that may, or else any at all.
std::int64_t first_unused(const Ranking& ranking, std::size_t rank, const std::set<std::int64_t>& used) {
  if (!used.contains(ranking.position_at(rank))) return ranking.position_at(rank);
  for (const bool must_tie : {true, false}) {
    for (std::size_t place = 0; place < ranking.rivals(); ++place) {
      const std::int64_t position = ranking.rival(place);
      if (!used.contains(position) && (!must_tie || ranking.admits(rank, position))) return position;
    }
  }
  return ranking.position_at(rank);
}

}  // namespace

Choices::Chosen Choices::choose(int step, const RankingKey& key,
                                const std::shared_ptr<const Ranking>& ranking, std::size_t rank) {
  Taken& taken = taken_[key];
  if (const auto found = taken.by_rank.find(rank); found != taken.by_rank.end()) return found->second;
  const bool is_shown = shown_ && shown_->step == step;
  const bool is_one_of_several = is_shown && shown_->is_one_of_several;
  const bool is_a_position = is_shown && std::abs(shown_->position) <= limits::elements;
  auto position = static_cast<std::int64_t>(is_a_position ? shown_->position : 0);
  if (!is_a_position || !ranking->admits(rank, position) ||
      (taken.positions.contains(position) && !is_one_of_several))
    position = first_unused(*ranking, rank, taken.positions);
  if (!is_one_of_several) taken.positions.insert(position);
  decisions_.push_back({&taken, rank, stage_, is_shown ? nullptr : ranking, 0, position});
  return taken.by_rank[rank] = {position, !is_shown || is_one_of_several};
}

std::optional<std::size_t> Choices::choose_again() {
  for (; !decisions_.empty(); decisions_.pop_back()) {
    Decision& last = decisions_.back();
    Chosen& chosen = last.taken->by_rank.at(last.rank);
    last.taken->positions.erase(chosen.position);
    while (last.ranking && last.next_rival < last.ranking->rivals()) {
      // From the far end, since a kernel that did not take the first has most often taken the last.
      chosen.position = last.ranking->rival(last.ranking->rivals() - ++last.next_rival);
      if (chosen.position != last.first_tried && last.ranking->admits(last.rank, chosen.position) &&
          last.taken->positions.insert(chosen.position).second)
        return last.stage;
    }
    last.taken->by_rank.erase(last.rank);
  }
  return std::nullopt;
}

}  // namespace ulpgate::formula
