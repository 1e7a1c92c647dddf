// The walker's ranks. All levels share the fast level's order wherever that can tell it, so that they agree
// on which of two tied terms comes first.
#pragma once

#include <fmt/format.h>

#include <functional>

#include <ulpgate/reference/formula/evaluate/walker.hpp>

namespace ulpgate::formula {

template <class Number>
void Walker<Number>::rank_term(const Node& ranked, Index position, Ranking& ranking) {
  // A level that is this sure of a term may count its own error as part of the tolerance.
  constexpr Rough share_of_a_bound{1.0 / 16};
  constexpr Rough share_of_a_value{0x1p-56};
  indices_[ranked.target] = position;
  const Bounded cell = value(ranked.operands[2]);
  const Fast term = cell.value.narrow();
  const Rough bound = nodes_[ranked.operands[2]].verbatim ? Rough{} : cell.bound;
  const bool is_vague =
      term.is_finite() && std::max(share_of_a_bound * bound, share_of_a_value * cell.size()) <
                              Rough::of(term.radius, term.exponent);
  if (term.is_nan() && !program_.admits_nan) {
    ranking.state = Ranking::State::undefined;
  } else if (!term.normalized().known() || (is_vague && arithmetic_.bits < level_bits[top_level])) {
    ranking.state = Ranking::State::unknown;
  } else {
    ranking.add(position, term.normalized(), bound);
  }
}

template <class Number>
Ranking Walker<Number>::rank_terms(const Node& ranked, Index first, Index end, std::size_t depth) {
  const Rounding& rounding = arguments_.rounding;
  const Node& term = nodes_[ranked.operands[2]];
  const double floor = term.integer ? 0 : term.verbatim ? rounding.floor_of_inputs : rounding.floor;
  Ranking ranking(depth, rounding.budget, floor);
  count_terms(ranked, end - first);
  const std::size_t ties_before = ties_;
  PerLane<Index> positions;
  Cells cells;
  for (Index position = first; position < end && ranking.state == Ranking::State::known;) {
    indices_[ranked.target] = position;
    const Lanes lanes =
        Lanes::at(std::min<std::size_t>(end - position, most_lanes), positions, std::identity());
    const std::size_t in_block = blocks_ && lanes.count >= fewest_lanes
                                     ? blocks_->evaluate(ranked.operands[2], ranked.target, lanes, cells)
                                     : 0;
    for (std::size_t lane = 0; lane < (in_block > 0 ? in_block : lanes.count); ++lane, ++position) {
      const bool is_plain = in_block > 0 && cells.is_finite(lane) && cells.exponent[lane] == 0;
      if (is_plain && ranking.is_beaten(cells.high[lane], cells.radius[lane], cells.bound[lane])) continue;
      if (is_plain && cells.radius[lane] <= (term.verbatim ? 0 : cells.bound[lane] / 16)) {
        ranking.add(position, cells.value(lane), term.verbatim ? Rough{} : cells.bound_of(lane));
      } else {
        rank_term(ranked, position, ranking);
      }
    }
  }
  ranking.follows_a_tie = ties_ != ties_before;
  if (ranking.state == Ranking::State::known) ranking.finish();
  return ranking;
}

template <class Number>
typename Walker<Number>::Ranked Walker<Number>::ranked_for(const Node& node) {
  constexpr std::size_t growth = 16;
  constexpr std::size_t most_kept_terms = 1 << 19;
  if (levels_ != nullptr) {
    auto& guide = static_cast<Walker<Fast>&>(levels_->at(0));
    guide.indices_ = indices_;
    try {
      auto [ranking, key, rank] = guide.ranked_for(node);
      ties_ += ranking->follows_a_tie ? 1 : 0;
      if (ranking->state != Ranking::State::unknown)
        return {ranking, key, static_cast<std::size_t>(index(node.operands[1]))};
    } catch (const NoIndex& none) {
      if (none.is_undefined) throw;
    }
  }
  const Node& ranked = nodes_[node.operands[0]];
  const Index first = index(ranked.operands[0]);
  const Index end = std::max(first, index(ranked.operands[1]));
  const Index rank = index(node.operands[1]);
  if (rank < 0 || rank >= end - first) {
    program_.source.fail(node.span, fmt::format("there is no rank {} among {} terms; ranks count from 0, and "
                                                "`require` can keep the sizes large enough",
                                                rank, end - first));
  }
  Ranked result{nullptr, {ranked.step}, static_cast<std::size_t>(rank)};
  for (const int outer : ranked.indices_in_order) result.key.push_back(indices_[outer]);
  if (const auto found = rankings_.find(result.key); found != rankings_.end()) result.ranking = found->second;
  if (!result.ranking || result.ranking->depth() <= result.rank) {
    const bool is_only_rank = !result.ranking && nodes_[node.operands[1]].indices.none();
    result.ranking = std::make_shared<const Ranking>(
        rank_terms(ranked, first, end, (result.rank + 1) * (is_only_rank ? 1 : growth)));
    if (ranked_terms_ > most_kept_terms) {
      rankings_.clear();
      ranked_terms_ = 0;
    }
    ranked_terms_ += result.ranking->rivals() + growth;
    rankings_[result.key] = result.ranking;
  }
  ties_ += result.ranking->follows_a_tie ? 1 : 0;
  return result;
}

template <class Number>
Cell<Number> Walker<Number>::at_rank(const Node& node) {
  const auto [ranking, key, rank] = ranked_for(node);
  if (ranking->state == Ranking::State::unknown) return {Number::unknown()};
  if (ranking->state == Ranking::State::undefined) return {arithmetic_.number(not_a_number)};
  if (node.op == Op::argkth) {
    Choices::Chosen chosen{ranking->position_at(rank)};
    if (arguments_.choices != nullptr && ranking->is_open(rank))
      chosen = arguments_.choices->choose(node.step, key, ranking, rank);
    return {.value = arithmetic_.number(static_cast<double>(chosen.position)),
            .bound = Rough{ranking->is_blunt() ? static_cast<double>(ranking->rivals()) : 0},
            .is_tied = chosen.is_hidden};
  }
  const Node& ranked = nodes_[node.operands[0]];
  indices_[ranked.target] = ranking->position_at(rank);
  Bounded cell = value(ranked.operands[2]);
  if (!cell.value.is_finite()) return cell;
  cell.either_zero |= ranking->is_open(rank);
  if (arithmetic_.derives() && ranking->is_open(rank)) {
    cell.bound = std::max(cell.bound, ranking->bound_at(rank));
    cell.least = {};
  }
  return cell;
}

template <class Number>
void Walker<Number>::forget_choices() {
  for (std::size_t place = 0; place < stores_.size(); ++place) {
    if (nodes_[program_.definitions[place].root].follows_choice) stores_[place] = {};
  }
  for (const Node& node : program_.nodes) {
    if (!node.follows_choice) continue;
    if (node.memo >= 0) memos_[node.memo] = {};
    if (node.running >= 0) runnings_[node.running] = {};
    if (node.op == Op::ranking) rankings_.clear();
  }
}

}  // namespace ulpgate::formula
