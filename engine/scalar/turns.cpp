// Lines begin at cases of the operation's regions, and at points of earlier lines that reached the
// comparison. So the search works its way into branches within branches, and along the edges of the domain.
#include <ulpgate/engine/scalar/turns.hpp>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

constexpr std::uint64_t most_steps = 1U << 25U;
constexpr std::size_t first_draws = 256;
constexpr std::size_t lines_for_each_branch = 160;
constexpr std::size_t turns_of_fixed_shapes = 32;
constexpr std::size_t turns_of_sized_shapes = 8;
constexpr std::size_t most_kept_starts = 32;

class TurnSearch {
 public:
  explicit TurnSearch(const Terrain& terrain)
      : terrain_(terrain),
        operation_(terrain.operation),
        code_(*terrain.runs->code),
        inputs_(operation_.arrays_of(Role::input)) {
    std::erase_if(inputs_, [&](ArrayId id) { return !is_floating(operation_[id].element); });
  }

  std::vector<std::vector<Turn>> run() {
    meet_branches();
    turns_.resize(code_.branches.size());
    starts_.resize(turns_.size());
    const std::size_t enough = operation_.has_sized_shapes() ? turns_of_sized_shapes : turns_of_fixed_shapes;
    // Each branch has its own share of the steps, which one that never turns cannot take from another.
    std::vector<std::uint64_t> spent(turns_.size());
    for (std::size_t round = 0; round < lines_for_each_branch && !inputs_.empty(); ++round) {
      for (std::size_t branch = 0; branch < turns_.size(); ++branch) {
        if (turns_[branch].size() < enough && spent[branch] * turns_.size() < most_steps)
          spent[branch] += try_a_line(branch);
      }
    }
    return std::move(turns_);
  }

 private:
  struct Start {
    Call call;
    std::size_t region = 0;
  };

  std::optional<Start> draw() {
    const std::size_t region = random_.chance(0.3) ? 0 : random_.below(operation_.regions.size());
    if (operation_.regions[region].evaluates) return {};
    const Sizes sizes = operation_.sizes_of_one_item(equal_sizes(operation_, random_.pick({2, 3, 5, 8})));
    Random own(random_.bits(), random_.below(first_draws));
    Call call = realistic_item(operation_, sizes, own, &operation_.regions[region]);
    return is_allowed(operation_, Item(call, 0)) ? std::optional(Start{std::move(call), region})
                                                 : std::nullopt;
  }

  void meet_branches() {
    scalar::Sketch sketch;
    sketch.watch = [&](const scalar::Decision& decision) { code_.meet(decision); };
    for (std::size_t i = 0; i < first_draws; ++i) {
      if (const std::optional<Start> start = draw())
        terrain_.runs->run(sketch, Item(start->call, 0), ignore_value);
    }
  }

  Move any_move(const Call& call) {
    const ArrayId array = inputs_[random_.below(inputs_.size())];
    using Kind = Move::Kind;
    if (call[array].size() == 1)
      return {inputs_.size() > 1 && random_.chance(0.2) ? Kind::all : Kind::value, array};
    return {random_.pick({Kind::value, Kind::value, Kind::row, Kind::array, Kind::all}), array};
  }

  void keep_start(std::size_t branch, Line& line, std::int64_t place, std::size_t region) {
    line.go_to(place);
    std::vector<Start>& starts = starts_[branch];
    (starts.size() < most_kept_starts ? starts.emplace_back() : starts[random_.below(starts.size())]) = {
        line.call(), region};
  }

  std::uint64_t try_a_line(std::size_t branch) {
    const std::vector<Start>& starts = starts_[branch];
    const std::optional<Start> start =
        !starts.empty() && random_.chance(0.6) ? starts[random_.below(starts.size())] : draw();
    if (!start) return 0;
    Line line(terrain_, start->call, any_move(start->call), random_.bits());
    const std::vector<Line::Station> stations = line.stations(random_);
    for (std::size_t other = 0; other < starts_.size() && !stations.empty(); ++other) {
      const std::size_t first = random_.below(stations.size());
      for (std::size_t i = 0;
           i < stations.size() && (other == branch || starts_[other].size() < most_kept_starts / 4); ++i) {
        const Line::Station& station = stations[(first + i) % stations.size()];
        if (!station.passages[other].is_reached()) continue;
        keep_start(other, line, station.place, start->region);
        break;
      }
    }
    if (const auto places = line.find_turn(branch, stations, random_)) {
      keep_start(branch, line, line.beside(places->inside, random_.sign(), 1), start->region);
      turns_[branch].push_back({line, *places, start->region});
    }
    return line.steps_taken();
  }

  const Terrain& terrain_;
  const Operation& operation_;
  ScalarCode& code_;
  std::vector<ArrayId> inputs_;
  Random random_{0};
  std::vector<std::vector<Start>> starts_;
  std::vector<std::vector<Turn>> turns_;
};

}  // namespace

std::vector<std::vector<Turn>> find_turns(const Terrain& terrain) { return TurnSearch(terrain).run(); }

}  // namespace ulpgate
