// Bins an error by its leading bits, and reads the mean, the root mean square and the percentile off the
// sums.
#include <ulpgate/reports/record/ulp_errors.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ulpgate {
namespace {

constexpr int fraction_bits = 52;
constexpr int fine_bits = 3;
constexpr int bins_an_octave = 1 << fine_bits;
constexpr int first_octave = -2;
constexpr int first_coarse_octave = 16;
constexpr int first_fine_bin = 2;
constexpr int first_coarse_bin = first_fine_bin + (first_coarse_octave - first_octave) * bins_an_octave;
// Two to this is past any error, and still finite.
constexpr int last_octave = 1023;

constexpr int octaves_a_window = 8;
// An error is under 16 of its window's unit, so a square takes 32 bits, and 2^32 of them fit in a sum.
constexpr int octaves_above_the_unit = 4;
constexpr double fixed_point = 0x1p24;

int bin_of(double size) {
  if (size <= 0.25) return size > 0 ? 1 : 0;
  // The number just below, so that a bin includes its top.
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(size) - 1;
  const int octave = static_cast<int>(bits >> fraction_bits) - last_octave;
  if (octave >= first_coarse_octave) return first_coarse_bin + octave - first_coarse_octave;
  return first_fine_bin + (octave - first_octave) * bins_an_octave +
         static_cast<int>((bits >> (fraction_bits - fine_bits)) % bins_an_octave);
}

std::uint64_t& count_in(UlpErrors& errors, int bin) {
  const auto place = std::ranges::lower_bound(errors.bins, bin) - errors.bins.begin();
  if (place == std::ssize(errors.bins) || errors.bins[place] != bin) {
    errors.bins.insert(errors.bins.begin() + place, bin);
    errors.counts.insert(errors.counts.begin() + place, 0);
  }
  return errors.counts[place];
}

// In a list that is sorted by that key.
template <class Entry, class Key>
Entry& entry_with(std::vector<Entry>& list, Key Entry::*key, const Key& value) {
  auto place = std::ranges::lower_bound(list, value, {}, key);
  if (place == list.end() || *place.*key != value) {
    place = list.emplace(place);
    *place.*key = value;
  }
  return *place;
}

double percentile(const UlpErrors& errors, double share) {
  double left = share * static_cast<double>(errors.values);
  for (std::size_t i = 0; i < errors.bins.size(); ++i) {
    const auto count = static_cast<double>(errors.counts[i]);
    if (left <= count)
      return std::lerp(UlpErrors::top_of_bin(errors.bins[i] - 1),
                       std::min(UlpErrors::top_of_bin(errors.bins[i]), errors.max_ulps), left / count);
    left -= count;
  }
  return errors.max_ulps;
}

}  // namespace

double UlpErrors::top_of_bin(int bin) {
  if (bin < first_fine_bin) return bin > 0 ? 0.25 : 0;
  if (bin >= first_coarse_bin)
    return std::ldexp(1.0, std::min(bin - first_coarse_bin + first_coarse_octave + 1, last_octave));
  const int fine = bin - first_fine_bin;
  return std::ldexp(bins_an_octave + 1 + fine % bins_an_octave,
                    first_octave + fine / bins_an_octave - fine_bits);
}

void UlpErrors::add(double ulps) {
  const double size = std::min(std::abs(ulps), 0x1p1023);
  ++values;
  ++count_in(*this, bin_of(size));
  max_ulps = std::max(max_ulps, size);
  const int window = size < (1 << octaves_above_the_unit)
                         ? 0
                         : (std::ilogb(size) - octaves_above_the_unit) / octaves_a_window + 1;
  const double scaled = window == 0 ? size : std::ldexp(size, -window * octaves_a_window);
  Sums& own = entry_with(sums, &Sums::window, window);
  own.errors += static_cast<std::int64_t>(std::copysign(scaled, ulps) * fixed_point);
  own.squares += static_cast<std::int64_t>(scaled * scaled * fixed_point);
}

void UlpErrors::add(const UlpErrors& other) {
  values += other.values;
  not_finite += other.not_finite;
  max_ulps = std::max(max_ulps, other.max_ulps);
  for (std::size_t i = 0; i < other.bins.size(); ++i) count_in(*this, other.bins[i]) += other.counts.at(i);
  for (const Sums& more : other.sums) {
    Sums& own = entry_with(sums, &Sums::window, more.window);
    own.errors += more.errors;
    own.squares += more.squares;
  }
}

void UlpErrors::settle() {
  if (values == 0 || sums.empty()) return;
  // In the unit of the highest window, so that no square overflows.
  const int top = sums.back().window * octaves_a_window;
  double total = 0;
  double squares = 0;
  for (const Sums& own : sums) {
    const int below = own.window * octaves_a_window - top;
    total += std::ldexp(static_cast<double>(own.errors), below);
    squares += std::ldexp(static_cast<double>(own.squares), 2 * below);
  }
  const double count = static_cast<double>(values) * fixed_point;
  bias_ulps = std::ldexp(total / count, top);
  rms_ulps = std::ldexp(std::sqrt(squares / count), top);
  p99_ulps = percentile(*this, 0.99);
}

std::uint64_t UlpErrors::count_up_to(double ulps) const {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < bins.size() && top_of_bin(bins[i]) <= ulps; ++i) count += counts.at(i);
  return count;
}

UlpErrors& errors_of(std::vector<UlpErrors>& list, const std::string& output) {
  return entry_with(list, &UlpErrors::output, output);
}

void add_errors(std::vector<UlpErrors>& list, const std::vector<UlpErrors>& other) {
  for (const UlpErrors& more : other) errors_of(list, more.output).add(more);
}

}  // namespace ulpgate
