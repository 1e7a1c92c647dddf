// A comparison in a loop is made many times, so what is bisected is how often it came out each way.
#include <ulpgate/engine/scalar/line.hpp>

#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

constexpr int stations_of_each_kind = 6;
constexpr double widest_ordinary_reach = 64;
constexpr double farthest_share = 0x1p-4;
// An earlier comparison may change the counts first.
constexpr int most_other_turns = 4;
constexpr int most_steps_into_a_dip = 64;
// What moving the inputs costs, in steps for each value.
constexpr std::uint64_t steps_to_move_a_value = 16;

std::size_t order_of(const scalar::Decision& decision) {
  if (decision.relation >= scalar::Relation::cut) return decision.holds ? 2 : 0;
  return decision.left < decision.right ? 0 : decision.left == decision.right ? 1 : 2;
}

std::int64_t part_way(std::int64_t from, std::int64_t to, long double share) {
  const long double span = static_cast<long double>(to) - static_cast<long double>(from);
  return static_cast<std::int64_t>(static_cast<long double>(from) + span * share);
}

}  // namespace

bool is_near_its_turn(const scalar::Decision& decision) {
  const double size = decision.left == 0 || decision.right == 0 ? 1 : std::abs(decision.right);
  return std::abs(decision.left - decision.right) <= 2 * farthest_share * size;
}

Line::Line(const Terrain& terrain, Call start, Move move, std::uint64_t choice)
    : terrain_(&terrain),
      start_(std::move(start)),
      call_(start_),
      move_(move),
      element_(terrain.operation[move.array].element) {
  const std::size_t all = start_[move.array].size();
  count_ = std::min(move.kind == Move::Kind::value ? 1
                    : move.kind == Move::Kind::row ? terrain.operation[move.array].row_length(start_.sizes)
                                                   : all,
                    all);
  first_ = count_ > 0 ? choice % (all / count_) * count_ : 0;
  origin_ = to_ordinal(element_, move.kind == Move::Kind::value && all > 0 ? start_[move.array][first_] : 1);
}

bool Line::go_to(std::int64_t place) {
  const Operation& operation = terrain_->operation;
  const Scope scope = operation[move_.array].scope;
  const double number = number_at(place);
  call_.columns = start_.columns;
  for (double& value : std::span(call_[move_.array]).subspan(first_, count_))
    value = move_.kind == Move::Kind::value ? number : value * number;
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    steps_taken_ += steps_to_move_a_value * call_.columns[i].values.size();
    if (move_.kind != Move::Kind::all || ArrayId{i} == move_.array || array.scope != scope ||
        !is_floating(array.element))
      continue;
    for (double& value : call_.columns[i].values) value *= number;
  }
  settle_inputs(operation, Draft(call_, 0), scope);
  return in_domain(operation, Item(call_, 0)) && terrain_->may_go(Item(call_, 0));
}

bool Line::sketch_at(std::int64_t place) {
  if (!go_to(place)) return false;
  const bool has_ended = terrain_->runs->attempt(sketch_, Item(call_, 0), ignore_value);
  steps_taken_ += sketch_.steps;
  if (!has_ended && !sketch_.is_exhausted() && terrain_->operation.allowed(Item(call_, 0)))
    terrain_->runs->run(sketch_, Item(call_, 0), ignore_value);
  return has_ended && sketch_.largest <= terrain_->largest;
}

std::vector<Passage> Line::passages_at(std::int64_t place) {
  const ScalarCode& code = *terrain_->runs->code;
  std::vector<Passage> passages(code.branches.size());
  sketch_.watch = [&](const scalar::Decision& decision) {
    const std::optional<std::size_t> branch = code.branch_of(decision);
    if (!branch) return;
    ++passages[*branch].orders[order_of(decision)];
    passages[*branch].least_margin =
        std::min(passages[*branch].least_margin, std::abs(decision.left - decision.right));
  };
  if (!sketch_at(place)) passages.clear();
  sketch_.watch = nullptr;
  return passages;
}

std::int64_t Line::edge_toward(std::int64_t end) {
  const auto is_inside = [&](std::int64_t place) {
    return terrain_->largest < HUGE_VAL ? sketch_at(place) : go_to(place);
  };
  if (is_inside(end)) return end;
  // Only the domain of single numbers has edges that are worth their last bit.
  int halvings = terrain_->operation.has_sized_shapes() ? 16 : 64;
  return bisect(origin_, end,
                [&](std::int64_t place) {
                  return halvings-- > 0 ? std::optional(is_inside(place)) : std::nullopt;
                })
      .inside;
}

std::vector<Line::Station> Line::stations(Random& random) {
  if (count_ == 0 || !go_to(origin_)) return {};
  const std::int64_t end = to_ordinal(element_, type_of(element_).largest);
  const std::int64_t low = edge_toward(-end);
  const std::int64_t high = edge_toward(end);
  std::vector<std::int64_t> places{low, origin_, high, std::clamp<std::int64_t>(0, low, high)};
  const double reach =
      std::max(std::abs(number_at(origin_)), 1.0) * random.logarithmic(1, widest_ordinary_reach);
  for (int i = 0; i < stations_of_each_kind; ++i) {
    places.push_back(part_way(low, high, random.uniform(0, 1)));
    const double ordinary =
        random.uniform(std::max(number_at(low), -reach), std::min(number_at(high), reach));
    places.push_back(to_ordinal(element_, round_to(element_, ordinary)));
  }
  std::ranges::sort(places);
  std::vector<Station> all;
  for (const std::int64_t place : places) {
    if (!all.empty() && all.back().place == place) continue;
    if (std::vector<Passage> passages = passages_at(place); !passages.empty())
      all.push_back({place, std::move(passages)});
  }
  return all;
}

std::optional<std::size_t> Line::first_to_turn(Bracket<std::int64_t> places) {
  using Taken = std::pair<std::optional<std::size_t>, std::pair<std::size_t, bool>>;
  std::array<std::vector<Taken>, 2> turns;
  for (std::size_t side = 0; side < turns.size(); ++side) {
    sketch_.watch = [&](const scalar::Decision& decision) {
      turns[side].push_back(
          {terrain_->runs->code->branch_of(decision), {order_of(decision), decision.holds}});
    };
    sketch_at(side == 0 ? places.inside : places.outside);
  }
  sketch_.watch = nullptr;
  for (std::size_t i = 0;
       i < std::min(turns[0].size(), turns[1].size()) && turns[0][i].first == turns[1][i].first; ++i) {
    if (turns[0][i].second != turns[1][i].second) return turns[0][i].first;
  }
  return {};
}

std::optional<Bracket<std::int64_t>> Line::close_in(std::size_t branch, Station from, const Station& to) {
  for (int round = 0; round < most_other_turns && !from.passages.empty() &&
                      from.passages[branch].orders != to.passages[branch].orders;
       ++round) {
    const Bracket<std::int64_t> places =
        bisect(from.place, to.place, [&](std::int64_t place) -> std::optional<bool> {
          const std::vector<Passage> passages = passages_at(place);
          if (passages.empty()) return {};
          return passages[branch].orders == from.passages[branch].orders;
        });
    if (places.inside != places.outside - 1 && places.inside != places.outside + 1) return {};
    if (first_to_turn(places) == branch) return places;
    from = {places.outside, passages_at(places.outside)};
  }
  return {};
}

// A narrow window, as in fabs(x - 3) < 1e-9, lies where the margin is least.
std::optional<Line::Station> Line::into_a_dip(std::size_t branch, std::int64_t low, const Station& middle,
                                              std::int64_t high) {
  for (int step = 0; step < most_steps_into_a_dip && low < high - 2; ++step) {
    std::array<Station, 2> inner;
    for (std::size_t side = 0; side < inner.size(); ++side) {
      inner[side].place = part_way(low, high, side == 0 ? 7.0L / 16 : 9.0L / 16);
      inner[side].passages = passages_at(inner[side].place);
      if (inner[side].passages.empty() || !inner[side].passages[branch].is_reached()) return {};
      if (inner[side].passages[branch].orders != middle.passages[branch].orders) return inner[side];
    }
    const double left = inner[0].passages[branch].least_margin;
    const double right = inner[1].passages[branch].least_margin;
    // Tiny numbers are most of the ordinals, and a level stretch among them says nothing.
    if (left < right || (left == right && middle.place < inner[1].place)) {
      high = inner[1].place;
    } else {
      low = inner[0].place;
    }
  }
  return {};
}

std::optional<Bracket<std::int64_t>> Line::find_turn(std::size_t branch, const std::vector<Station>& stations,
                                                     Random& random) {
  const std::size_t count = stations.size();
  if (count < 2) return {};
  const auto passage = [&](std::size_t station) { return stations[station].passages[branch]; };
  // Any of several turns is as likely to be found.
  const std::size_t first = random.below(count - 1);
  for (std::size_t i = 0, tries = 0; i + 1 < count && tries < 2; ++i) {
    const std::size_t left = (first + i) % (count - 1);
    if (passage(left).orders == passage(left + 1).orders) continue;
    ++tries;
    const bool goes_up = random.chance(0.5);
    if (const auto turn =
            close_in(branch, stations[goes_up ? left : left + 1], stations[goes_up ? left + 1 : left]))
      return turn;
  }
  std::size_t nearest = 0;
  for (std::size_t i = 1; i < count; ++i)
    nearest = passage(i).least_margin < passage(nearest).least_margin ? i : nearest;
  if (nearest == 0 || nearest + 1 == count ||
      !(passage(nearest).least_margin < passage(nearest + 1).least_margin))
    return {};
  const std::optional<Station> dip =
      into_a_dip(branch, stations[nearest - 1].place, stations[nearest], stations[nearest + 1].place);
  return dip ? close_in(branch, stations[nearest + (random.chance(0.5) ? 1 : -1)], *dip) : std::nullopt;
}

std::int64_t Line::beside(std::int64_t place, double side, double share) const {
  const double number = number_at(place);
  const double size = std::abs(number) < smallest_normal(element_) ? 1 : std::abs(number);
  const double largest = type_of(element_).largest;
  return to_ordinal(element_, round_to(element_, std::clamp(number + side * share * farthest_share * size,
                                                            -largest, largest)));
}

}  // namespace ulpgate
