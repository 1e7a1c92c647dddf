// A power of two is laid out as a matrix, whose columns and then rows are transformed by halves, several side
// by side so that the compiler uses vectors. Any other length is Bluestein's convolution of such transforms.
#include <ulpgate/reference/formula/numbers/fourier.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

#include <ulpgate/reference/formula/numbers/ball.hpp>

#if __has_include(<flint/acb_dft.h>)
#include <flint/acb.h>
#include <flint/acb_dft.h>
#else
#include <acb_dft.h>
#endif

namespace ulpgate::formula {
namespace {

constexpr int root_bits = 128;
constexpr std::size_t lines_at_once = 8;

// Its error is small beside the product of the moduli, which is all that a transform needs.
inline DoubleDouble times(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble leading = DoubleDouble::product(a.high, b.high);
  return {leading.high, leading.low + (a.high * b.low + a.low * b.high)};
}

inline ComplexPair times(const ComplexPair& a, const ComplexPair& b) {
  return {times(a[0], b[0]) - times(a[1], b[1]), times(a[0], b[1]) + times(a[1], b[0])};
}

ComplexPair conjugate(const ComplexPair& a) { return {a[0], -a[1]}; }

// exp(-2 pi i turns / of).
void set_root(acb_ptr root, std::size_t turns, std::size_t of, int bits) {
  fmpq_t angle;
  fmpq_init(angle);
  fmpq_set_si(angle, -2 * static_cast<slong>(turns % of), of);
  arb_sin_cos_pi_fmpq(acb_imagref(root), acb_realref(root), angle, bits);
  fmpq_clear(angle);
}

class Balls {
 public:
  explicit Balls(std::size_t count) : count_(static_cast<slong>(count)), values_(_acb_vec_init(count_)) {}
  explicit Balls(std::span<const Ball> parts) : Balls(parts.size() / 2) {
    for (slong i = 0; i < count_; ++i)
      acb_set_arb_arb(values_ + i, parts[2 * i].get(), parts[2 * i + 1].get());
  }
  Balls(const Balls&) = delete;
  Balls& operator=(const Balls&) = delete;
  ~Balls() { _acb_vec_clear(values_, count_); }

  acb_ptr operator[](std::size_t place) const { return values_ + place; }

  std::array<Ball, 2> parts_of(std::size_t place, int bits) const {
    return {Ball::make(bits, [&](arb_ptr part) { acb_get_real(part, values_ + place); }),
            Ball::make(bits, [&](arb_ptr part) { acb_get_imag(part, values_ + place); })};
  }

 private:
  slong count_;
  acb_ptr values_;
};

/// The roots of unity of one order, each the product of two from short tables.
class Roots {
 public:
  explicit Roots(std::size_t order)
      : shift_(static_cast<int>(std::bit_width(order)) / 2),
        fine_(powers(1, order, std::size_t{1} << shift_)),
        coarse_(powers(fine_.size(), order, (order >> shift_) + 1)) {}

  ComplexPair operator[](std::size_t turns) const {
    return times(coarse_[turns >> shift_], fine_[turns & (fine_.size() - 1)]);
  }

 private:
  static std::vector<ComplexPair> powers(std::size_t turns, std::size_t order, std::size_t count) {
    const Balls ball(1);
    set_root(ball[0], turns, order, root_bits);
    ComplexPair root;
    std::ranges::transform(ball.parts_of(0, root_bits), root.begin(), [](const Ball& part) {
      const Fast value = part.narrow();
      return DoubleDouble(scaled(value.high, value.exponent), scaled(value.low, value.exponent));
    });
    std::vector<ComplexPair> all{{1, 0}};
    while (all.size() < count) all.push_back(times(all.back(), root));
    return all;
  }

  int shift_;
  std::vector<ComplexPair> fine_;
  std::vector<ComplexPair> coarse_;
};

/// One entry of each of several lines.
struct Entries {
  ComplexPair get(std::size_t lane) const {
    return {DoubleDouble(digits[0][lane], digits[1][lane]), DoubleDouble(digits[2][lane], digits[3][lane])};
  }
  void set(std::size_t lane, const ComplexPair& value) {
    digits[0][lane] = value[0].high;
    digits[1][lane] = value[0].low;
    digits[2][lane] = value[1].high;
    digits[3][lane] = value[1].low;
  }

  std::array<std::array<double, lines_at_once>, 4> digits{};
};

void butterfly(Entries& __restrict first, Entries& __restrict second, const ComplexPair root) {
  for (std::size_t lane = 0; lane < lines_at_once; ++lane) {
    const ComplexPair a = first.get(lane);
    const ComplexPair b = times(second.get(lane), root);
    first.set(lane, {a[0] + b[0], a[1] + b[1]});
    second.set(lane, {a[0] - b[0], a[1] - b[1]});
  }
}

/// A transform whose length is a power of two, in place.
class ByHalves {
 public:
  explicit ByHalves(std::size_t length)
      : rows_(std::size_t{1} << std::countr_zero(length) / 2), columns_(length / rows_), roots_(length) {}

  /// Leaves the frequency `row + rows * column` in that row and column.
  void to_scrambled(std::span<ComplexPair> values) const {
    along_lines(values, rows_, columns_, 1);
    turn(values);
    along_lines(values, columns_, 1, columns_);
  }

  /// The same transform, from that order to the plain one.
  void from_scrambled(std::span<ComplexPair> values) const {
    along_lines(values, columns_, 1, columns_);
    turn(values);
    along_lines(values, rows_, columns_, 1);
  }

  std::size_t place_of(std::size_t frequency) const {
    return frequency % rows_ * columns_ + frequency / rows_;
  }

 private:
  void turn(std::span<ComplexPair> values) const {
    for (std::size_t row = 1; row < rows_; ++row) {
      for (std::size_t column = 1; column < columns_; ++column) {
        ComplexPair& value = values[row * columns_ + column];
        value = times(value, roots_[row * column]);
      }
    }
  }

  // The entries of a line are `step` apart, and the lines `spacing`.
  void along_lines(std::span<ComplexPair> values, std::size_t length, std::size_t step,
                   std::size_t spacing) const {
    const std::size_t lines = values.size() / length;
    std::vector<ComplexPair> roots;
    std::vector<std::size_t> reversed(length);
    for (std::size_t i = 0; i < length / 2; ++i) roots.push_back(roots_[i * lines]);
    for (std::size_t i = 1; i < length; ++i) reversed[i] = reversed[i / 2] / 2 + i % 2 * (length / 2);
    std::vector<Entries> entries(length);
    for (std::size_t first = 0; first < lines; first += lines_at_once) {
      const auto for_each_value = [&](auto visit) {
        for (std::size_t i = 0; i < length; ++i) {
          for (std::size_t lane = 0; lane < std::min(lines_at_once, lines); ++lane)
            visit(i, lane, values[(first + lane) * spacing + i * step]);
        }
      };
      for_each_value([&](std::size_t i, std::size_t lane, ComplexPair& value) {
        entries[reversed[i]].set(lane, value);
      });
      for (std::size_t half = 1; half < length; half *= 2) {
        const std::size_t stride = length / 2 / half;
        for (std::size_t start = 0; start < length; start += 2 * half) {
          for (std::size_t i = 0; i < half; ++i)
            butterfly(entries[start + i], entries[start + half + i], roots[i * stride]);
        }
      }
      for_each_value(
          [&](std::size_t i, std::size_t lane, ComplexPair& value) { value = entries[i].get(lane); });
    }
  }

  std::size_t rows_;
  std::size_t columns_;
  Roots roots_;
};

// j k = (j^2 + k^2 - (k - j)^2) / 2, which makes the transform a convolution with a chirp.
void by_convolution(std::vector<ComplexPair>& values) {
  const std::size_t length = values.size();
  const std::size_t padded = padded_length(length);
  const ByHalves halves(padded);
  const Roots roots(2 * length);
  const auto chirp = [&](std::size_t j) { return roots[j * j % (2 * length)]; };
  values.resize(padded);
  std::vector<ComplexPair> filter(padded);
  for (std::size_t j = 0; j < length; ++j) {
    const ComplexPair turn = chirp(j);
    values[j] = times(values[j], turn);
    filter[j] = filter[(padded - j) % padded] = conjugate(turn);
  }
  halves.to_scrambled(values);
  halves.to_scrambled(filter);
  for (std::size_t k = 0; k < padded; ++k) values[k] = conjugate(times(values[k], filter[k]));
  filter = std::vector<ComplexPair>();
  halves.from_scrambled(values);
  values.resize(length);
  values.shrink_to_fit();
  const ComplexPair scale{1 / static_cast<double>(padded), 0};
  for (std::size_t k = 0; k < length; ++k) values[k] = times(times(conjugate(values[k]), scale), chirp(k));
}

}  // namespace

std::size_t padded_length(std::size_t length) {
  return length < 2 || std::has_single_bit(length) ? length : std::bit_ceil(2 * length - 2);
}

void fourier(std::vector<ComplexPair>& values) {
  if (values.size() < 2) return;
  if (!std::has_single_bit(values.size())) return by_convolution(values);
  const ByHalves halves(values.size());
  std::vector<ComplexPair> scrambled = values;
  halves.to_scrambled(scrambled);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = scrambled[halves.place_of(k)];
}

// In blocks, which share their roots but for one factor.
std::array<Ball, 2> fourier_at(std::span<const Ball> parts, std::size_t frequency, int bits) {
  const std::size_t length = parts.size() / 2;
  const std::size_t block = std::size_t{1} << std::bit_width(length) / 2;
  const Balls values(parts);
  const Balls roots(block);
  const Balls scratch(3);
  for (std::size_t i = 0; i < block; ++i) set_root(roots[i], i * frequency, length, bits);
  for (std::size_t first = 0; first < length; first += block) {
    acb_dot(scratch[1], nullptr, 0, values[first], 1, roots[0], 1,
            static_cast<slong>(std::min(block, length - first)), bits);
    set_root(scratch[2], first * frequency, length, bits);
    acb_addmul(scratch[0], scratch[1], scratch[2], bits);
  }
  return scratch.parts_of(0, bits);
}

std::vector<Ball> fourier(std::span<const Ball> parts, int bits) {
  const std::size_t length = parts.size() / 2;
  const Balls values(parts);
  const Balls results(length);
  acb_dft(results[0], values[0], static_cast<slong>(length), bits);
  std::vector<Ball> all;
  for (std::size_t k = 0; k < length; ++k)
    std::ranges::move(results.parts_of(k, bits), std::back_inserter(all));
  return all;
}

}  // namespace ulpgate::formula
