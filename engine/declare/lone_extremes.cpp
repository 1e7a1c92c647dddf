// Places a row's extremes by the case's index: the ends and the middle first, and then place by place.
#include <ulpgate/engine/declare/patterns.hpp>

#include <algorithm>
#include <array>

namespace ulpgate {
namespace {

constexpr std::size_t landmarks = 5;
constexpr std::size_t extremes = 3;
// Its exponential overflows in every format, so a softmax that overlooks it cannot be right.
constexpr double highest_extreme = 0x1p12;
// Shorter rows are walked place by place.
constexpr std::size_t shortest_strided_walk = 2 * walked_lanes * walked_lanes - 1;

std::size_t place_at(std::uint64_t step, std::size_t length) {
  const std::array<std::size_t, landmarks> first{length - 1, 0, length / 2, length / 2 - 1, length / 3};
  if (step < landmarks) return first[step] % length;
  // One more than a multiple of the lanes, so that a few steps cross the row and meet each lane.
  const std::size_t stride =
      length < shortest_strided_walk ? 1 : length / walked_lanes / walked_lanes * walked_lanes + 1;
  return (step - landmarks) % length * stride % length;
}

void lone_extremes(Random& random, Magnitudes range, std::span<double> row) {
  const double high = std::min(range.largest, highest_extreme) * random.uniform(0.75, 1);
  const double ordinary = std::min(high / 8, 1.0);
  for (double& value : row) value = random.sign() * ordinary * random.uniform(1, 2);
  // They follow one another, and the greatest is written last in case they meet.
  const std::array<double, extremes> values{ordinary / 4, -high / 2, high};
  for (std::size_t i = 0; i < extremes; ++i)
    row[place_at(random.index() + i + 1 - extremes, row.size())] = values[i];
}

}  // namespace

const Pattern& walking_pattern() {
  static constexpr Pattern pattern{
      .name = "lone extremes",
      .fill = lone_extremes,
      .shows =
          [](std::span<const double> row) { return std::ranges::count(row, std::ranges::max(row)) == 1; },
      .walks = true};
  return pattern;
}

std::size_t walk_steps(std::size_t places) { return landmarks + places + extremes - 1; }

}  // namespace ulpgate
