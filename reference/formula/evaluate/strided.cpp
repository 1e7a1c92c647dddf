// The fast level's inner loop. It sums products with error-free steps, and counts the terms as it goes.
#include <ulpgate/reference/formula/evaluate/cell.hpp>

namespace ulpgate::formula {

std::optional<RunSum> sum_of_products(Run a, Run b, std::ptrdiff_t count) {
  // high + low + (what `lost` bounds) is the exact sum so far.
  double high = 0;
  double low = 0;
  double lost = 0;
  double total = 0;
  double product_errors = 0;
  std::ptrdiff_t terms = 0;
  int lowest_bit = std::numeric_limits<int>::max();
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const double x = a.first[i * a.stride];
    const double y = b.first[i * b.stride];
    const DoubleDouble product = DoubleDouble::product(x, y);
    const double size = std::abs(product.high);
    if (!(size >= least_leading)) {
      if (size == 0 && (x == 0 || y == 0)) continue;
      return std::nullopt;
    }
    const DoubleDouble sum = DoubleDouble::sum(high, product.high);
    const DoubleDouble errors = DoubleDouble::sum(sum.low, product.low);
    const DoubleDouble tail = DoubleDouble::sum(low, errors.high);
    high = sum.high;
    low = tail.high;
    lost += std::abs(errors.low) + std::abs(tail.low);
    total += size;
    product_errors += std::abs(product.low);
    lowest_bit = std::min(lowest_bit, lowest_bit_of(product.high));
    ++terms;
  }
  // Splitting a factor near overflow gives NaN.
  if (!(total <= most_leading) || std::isnan(lost)) return std::nullopt;
  const DoubleDouble sum = DoubleDouble::sum(high, low);
  // The factor covers the rounding of `lost` itself.
  RunSum result{Fast{sum.high, sum.low, 2 * lost}.normalized(),
                {static_cast<double>(terms), Rough::of(total)}};
  if (terms > 0) result.terms.lowest_bit = product_errors == 0 ? lowest_bit : -infinity;
  return result;
}

}  // namespace ulpgate::formula
