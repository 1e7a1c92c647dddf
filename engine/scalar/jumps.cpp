// A jump is what is left between the two sides when each is continued in a straight line to the turn. They
// are taken far enough from it that no rounding decides the branch.
#include <fmt/format.h>

#include <cmath>

#include <ulpgate/engine/scalar/turns.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_measured_turns = 16;
constexpr double same_number = 0x1p-20;
constexpr double bounds_of_no_jump = 8;

// Such as "c1 = 0.004", if every turn has that value of one input.
std::string common_value(const Operation& operation, std::vector<Turn>& turns) {
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    std::vector<double> values;
    bool is_moved = false;
    for (Turn& turn : turns) {
      turn.line.go_to(turn.places.outside);
      if (const std::vector<double>& own = turn.line.call()[id]; own.size() == 1) values.push_back(own[0]);
      is_moved |= turn.line.move().array == id;
    }
    if (!is_moved || values.size() < std::max<std::size_t>(turns.size(), 2)) continue;
    const double tiny = smallest_normal(operation[id].element);
    const double size = std::abs(values[0]) < tiny ? 0 : std::abs(values[0]);
    if (!std::ranges::all_of(values, [&](double value) {
          return std::abs(std::abs(value) - size) <= same_number * size + tiny;
        }))
      continue;
    const auto [least, most] = std::ranges::minmax(values);
    const std::string& name = operation[id].name;
    return size > 0 && least < 0 && most > 0 ? fmt::format("|{}| = {:.7g}", name, size)
                                             : fmt::format("{} = {:.7g}", name, size > 0 ? values[0] : 0);
  }
  return "";
}

void measure_jump(const ScalarRuns& runs, const scalar::Terms& terms, Turn& turn, Branch& branch) {
  Line& line = turn.line;
  const std::int64_t middle = turn.places.outside;
  const std::int64_t step = epsilon(line.element()) < epsilon(Element::f32) ? 1024 : 16;
  const std::array places{
      middle - 2 * step,        middle - step, middle + step, middle + 2 * step, line.beside(middle, -1, 1),
      line.beside(middle, 1, 1)};
  constexpr std::size_t near_places = 4;
  std::vector<std::vector<formula::Value>> at;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (line.go_to(places[i])) at.push_back(settled_values(runs, Item(line.call(), 0), terms));
    if (i < near_places && (at.size() <= i || at[i].empty())) return;
  }
  const std::vector<std::size_t> starts = runs.starts(line.call());
  for (std::size_t output = 0; output < runs.outputs.size(); ++output) {
    double size = 0;
    for (const auto& values : at) {
      for (std::size_t i = starts[output]; i < starts[output + 1] && !values.empty(); ++i)
        size = std::isfinite(values[i].high) ? std::max(size, std::abs(values[i].high)) : size;
    }
    for (std::size_t i = starts[output]; i < starts[output + 1]; ++i) {
      const auto continued = [&](std::size_t far, std::size_t near) {
        const auto value = [&](std::size_t place) {
          return static_cast<long double>(at[place][i].high) + at[place][i].low;
        };
        const auto number = [&](std::int64_t place) {
          return static_cast<long double>(line.number_at(place));
        };
        return value(near) + (value(near) - value(far)) * (number(middle) - number(places[near])) /
                                 (number(places[near]) - number(places[far]));
      };
      const auto jump = static_cast<double>(std::abs(continued(0, 1) - continued(3, 2)));
      const double noise =
          bounds_of_no_jump * std::max({at[1][i].bound, at[2][i].bound, terms.grid.unit * size});
      if (!(jump > noise && jump / size > branch.jump)) continue;
      branch.jump = jump / size;
      branch.jumping_output = runs.arrays[static_cast<std::size_t>(runs.outputs[output])].name;
    }
  }
}

}  // namespace

void explain_turns(const Terrain& terrain, const scalar::Terms& terms, std::vector<Turn>& turns,
                   Branch& branch) {
  branch.turn = common_value(terrain.operation, turns);
  scalar::Terms of_inputs = terms;
  of_inputs.rounds_steps = false;
  std::vector<Branch> measured(std::min(turns.size(), most_measured_turns));
  for (std::size_t i = 0; i < measured.size(); ++i)
    measure_jump(*terrain.runs, of_inputs, turns[i], measured[i]);
  if (measured.empty()) return;
  // At an extreme input, a steep slope can look like a jump.
  std::ranges::sort(measured, {}, &Branch::jump);
  branch.jump = measured[measured.size() / 2].jump;
  branch.jumping_output = measured[measured.size() / 2].jumping_output;
}

}  // namespace ulpgate
