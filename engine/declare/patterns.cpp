// The table of patterns: how each fills a row, and how a row is known to show it.
#include <ulpgate/engine/declare/patterns.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace ulpgate {
namespace {

using Row = std::span<double>;
using Values = std::span<const double>;

// Values of ordinary size lie between these. A Gaussian one passes the upper once in 10^15.
constexpr double small = 0x1p-8;
constexpr double large = 8;
// So few terms that the bound on their sum stays tight, even in a 16-bit result.
constexpr std::size_t most_sparse_terms = 6;
// Powers of two, none longer than a long row.
constexpr std::size_t widths_of_blocks = 9;
constexpr double largest_small_integer = 3;

double size_of_largest(Values row) { return std::max(-std::ranges::min(row), std::ranges::max(row)); }
std::size_t nonzeros(Values row) {
  return row.size() - static_cast<std::size_t>(std::ranges::count(row, 0.0));
}

void gaussian(Random& random, Magnitudes, Row row) { random.fill_gaussian(row, 1); }

double any_large(Random& random, Magnitudes range) {
  return random.logarithmic(std::min(8 * large, range.largest / 2), range.largest);
}

// Where a loop starts or ends, or where one block of a power of two meets the next.
std::size_t edge_place(Random& random, std::size_t length) {
  const std::size_t block = std::size_t{1} << random.below(std::bit_width(length));
  const std::size_t edge = block * random.below(length / block + 1);
  const std::size_t place = random.pick({std::size_t{0}, length - 1, edge, edge - 1, random.below(length)});
  return std::min(place, length - 1);
}

// Some rows share theirs, as the points of one data set do, and so lie close together.
double any_offset(Random& random, Magnitudes range) {
  constexpr double common_offset = 1000;
  return random.chance(1.0 / 3) ? std::min(common_offset, range.largest / 2) : any_large(random, range);
}

void offset_by(Random& random, double offset, Row row) {
  random.fill_gaussian(row, 1);
  for (double& value : row) value += offset;
}

void scaled_by(Random& random, double scale, Row row) {
  for (double& value : row) value = random.sign() * random.uniform(0.5, 1) * scale;
}

// A long row may be the only one of its call. So it always has a term at each end, and at the end of the last
// whole block of each width, which a tail may overlap.
template <class Term>
void scatter_terms(Random& random, Row row, Term term) {
  std::ranges::fill(row, 0.0);
  const bool is_long = row.size() >= shortest_long_row;
  for (std::size_t left = 1 + random.below(most_sparse_terms / (is_long ? 2 : 1)); left > 0; --left)
    row[edge_place(random, row.size())] = term();
  if (!is_long) return;
  row[0] = term();
  for (std::size_t width = 0; width < widths_of_blocks; ++width)
    row[(row.size() >> width << width) - 1] = term();
}

void sparse(Random& random, Magnitudes, Row row) {
  scatter_terms(random, row, [&] { return random.sign() * random.uniform(1, 2); });
}

// The exponential of each is a few times the sum of those of all the zeros.
void sparse_logits(Random& random, Magnitudes, Row row) {
  const double least = std::log(static_cast<double>(row.size())) + 1;
  scatter_terms(random, row, [&] { return least + random.uniform(0, 1); });
}

bool is_sparse(Values row) {
  return nonzeros(row) <= most_sparse_terms + (row.size() >= shortest_long_row ? widths_of_blocks : 0);
}

// No term is zero, so each one counts. Most rows keep their running sum near zero, since a 16-bit result has
// no room to show one term among thousands.
void small_integers(Random& random, Magnitudes, Row row) {
  const bool balanced = random.chance(0.75);
  double sum = 0;
  for (double& value : row) {
    const double size = 1 + std::floor(random.uniform(0, largest_small_integer));
    value = !balanced ? size : std::abs(sum) > large ? std::copysign(size, -sum) : random.sign() * size;
    sum += value;
  }
}

void cancelling_halves(Random& random, Magnitudes range, Row row) {
  const std::size_t half = row.size() / 2;
  const double scale = random.chance(0.5) ? 1 : any_large(random, range);
  gaussian(random, range, row);
  for (std::size_t i = 0; i < half; ++i) {
    row[i] = random.uniform(0.5, 1) * scale;
    row[row.size() - 1 - i] = -row[i];
  }
}

constexpr Pattern random_kind(Pattern pattern) {
  pattern.rounds_at_random = true;
  return pattern;
}

constexpr std::array<Pattern, 15> patterns{{
    random_kind({"Gaussian", gaussian, [](Values row) { return size_of_largest(row) <= large; }}),
    random_kind({"positive", [](Random& random, Magnitudes, Row row) { random.fill_uniform(row, 0, 1); },
                 [](Values row) { return std::ranges::min(row) >= 0; }}),
    {"constant",
     [](Random& random, Magnitudes range, Row row) {
       const double size = random.pick({0.0, 1.0, random.uniform(0, 2), any_large(random, range)});
       std::ranges::fill(row, size == 0 ? 0 : random.sign() * size);
     },
     [](Values row) { return std::ranges::count(row, row[0]) == std::ssize(row); }},
    random_kind(
        {"large positive offset",
         [](Random& random, Magnitudes range, Row row) { offset_by(random, any_offset(random, range), row); },
         [](Values row) { return std::ranges::min(row) > std::max(large, std::ranges::max(row) / 2); }}),
    random_kind(
        {"large negative offset",
         [](Random& random, Magnitudes range, Row row) {
           offset_by(random, -any_offset(random, range), row);
         },
         [](Values row) { return std::ranges::max(row) < std::min(-large, std::ranges::min(row) / 2); }}),
    {"wide magnitudes",
     [](Random& random, Magnitudes range, Row row) {
       for (double& value : row) value = random.sign() * random.logarithmic(range.smallest, range.largest);
     },
     [](Values row) {
       const double floor = small * size_of_largest(row);
       return std::ranges::any_of(row,
                                  [floor](double value) { return value != 0 && std::abs(value) < floor; });
     }},
    random_kind({"all large",
                 [](Random& random, Magnitudes range, Row row) {
                   scaled_by(random, random.chance(0.5) ? range.largest : any_large(random, range), row);
                 },
                 [](Values row) {
                   return std::ranges::all_of(row, [](double value) { return std::abs(value) > large; });
                 }}),
    random_kind({"all small",
                 [](Random& random, Magnitudes range, Row row) {
                   const double least = std::min(2 * range.smallest, small);
                   scaled_by(random, random.chance(0.25) ? least : random.logarithmic(least, small), row);
                 },
                 [](Values row) { return nonzeros(row) > 0 && size_of_largest(row) <= small; }}),
    {"one spike",
     [](Random& random, Magnitudes range, Row row) {
       std::ranges::fill(row, 0.0);
       row[edge_place(random, row.size())] =
           random.sign() * (random.chance(0.5) ? 1 : any_large(random, range));
     },
     [](Values row) { return nonzeros(row) == 1; }},
    {"sparse", sparse, is_sparse, true},
    {"one outlier",
     [](Random& random, Magnitudes range, Row row) {
       gaussian(random, range, row);
       row[edge_place(random, row.size())] = random.sign() * any_large(random, range);
     },
     [](Values row) {
       return std::ranges::count_if(row, [](double value) { return std::abs(value) > large; }) == 1;
     }},
    {"sorted",
     [](Random& random, Magnitudes range, Row row) {
       random.fill_gaussian(row, random.chance(0.5) ? 1 : any_large(random, range) / large);
       std::ranges::sort(row);
       if (random.chance(0.5)) std::ranges::reverse(row);
     },
     [](Values row) { return std::ranges::is_sorted(row) || std::ranges::is_sorted(row, std::greater<>()); }},
    {"alternating",
     [](Random& random, Magnitudes range, Row row) {
       double size = random.sign() * (random.chance(0.5) ? 1 : any_large(random, range));
       for (double& value : row) value = (size = -size) * random.uniform(1 - small, 1);
     },
     [](Values row) {
       return std::ranges::adjacent_find(row, [](double a, double b) { return a * b > 0; }) == row.end();
     }},
    {"cancelling halves", cancelling_halves,
     [](Values row) {
       return std::equal(row.begin(), row.begin() + std::ssize(row) / 2, row.rbegin(),
                         [](double a, double b) { return a == -b; });
     }},
    {"small integers", small_integers,
     [](Values row) {
       return size_of_largest(row) <= largest_small_integer &&
              std::ranges::all_of(row, [](double value) { return value == std::rint(value); });
     },
     true},
}};

// A name that the table lacks does not compile.
consteval const Pattern& named(std::string_view name) {
  std::size_t place = 0;
  while (patterns.at(place).name != name) ++place;
  return patterns[place];
}

// Places a row's extremes by the case's index: the ends and the middle first, and then place by place.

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

std::span<const Pattern> all_patterns() { return patterns; }

const KnownPatterns& known_patterns() {
  static constexpr KnownPatterns known{.positive = named("positive"),
                                       .positive_offset = named("large positive offset"),
                                       .negative_offset = named("large negative offset"),
                                       .sparse = named("sparse"),
                                       .outlier = named("one outlier"),
                                       .sorted = named("sorted"),
                                       .small_integers = named("small integers")};
  return known;
}

const Pattern& pattern_of_sparse_logits() {
  static constexpr Pattern pattern{"sparse logits", sparse_logits, is_sparse, true};
  return pattern;
}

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
