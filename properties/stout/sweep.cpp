// The regions and cut-offs of the stout operations, drawn by their invariants and then written as matrices.
#include <cmath>

#include <ulpgate/device/stout/kernels.hpp>
#include <ulpgate/fixtures/common/complex.hpp>
#include <ulpgate/properties/common/values.hpp>
#include <ulpgate/properties/stout/arrays.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate::stout {
namespace {

// Writes an item with given invariants. For matrices, it keeps one random pair of eigenvectors.
class Writer {
 public:
  Writer(const Arrays& arrays, Random& random, bool diagonal = false) : arrays_(arrays) {
    if (!arrays.q) return;
    std::array<std::array<C, 3>, 2> vectors{};
    const std::size_t first = random.below(3);
    vectors[0][first] = vectors[1][(first + 1 + random.below(2)) % 3] = {1, 0};
    if (!diagonal) vectors = orthonormal_pair(random);
    for (std::size_t k = 0; k < 2; ++k) {
      for (std::size_t at = 0; at < 9; ++at)
        (vectors[k][at / 3] * vectors[k][at % 3].conjugate()).store(&projectors_[k][2 * at]);
    }
  }

  void operator()(Shape shape, Draft item) const {
    if (arrays_.c0 && arrays_.c1) {
      item[*arrays_.c0][0] = shape.c0;
      item[*arrays_.c1][0] = shape.c1;
      return;
    }
    // The eigenvalues are 2u, -u + w and -u - w.
    const double w = shape.w();
    const double u = std::copysign(std::sqrt((shape.c1 - w * w) / 3), shape.c0);
    const std::span<double> q = item[arrays_.q.value()];
    for (std::size_t i = 0; i < q.size(); ++i)
      q[i] = (3 * u + w) * projectors_[0][i] + 2 * w * projectors_[1][i] - (i % 8 == 0 ? u + w : 0);
  }

 private:
  using C = PlainComplex<double>;

  static std::array<std::array<C, 3>, 2> orthonormal_pair(Random& random) {
    std::array<std::array<C, 3>, 2> pair{};
    for (std::size_t k = 0; k < 2; ++k) {
      C overlap;
      double norm = 0;
      for (C& entry : pair[k]) entry = {random.uniform(-1, 1), random.uniform(-1, 1)};
      for (std::size_t i = 0; i < 3 && k == 1; ++i) overlap = overlap + pair[0][i].conjugate() * pair[1][i];
      for (std::size_t i = 0; i < 3; ++i) {
        pair[k][i] = pair[k][i] - pair[0][i] * overlap;
        norm += (pair[k][i] * pair[k][i].conjugate()).re;
      }
      for (C& entry : pair[k]) entry = entry * (1 / std::sqrt(norm));
    }
    return pair;
  }

  Arrays arrays_;
  std::array<std::array<double, 18>, 2> projectors_{};
};

Shape at_fraction(double c1, double fraction) {
  return {static_cast<double>(fraction * Shape{0, c1}.c0_limit()), c1};
}

// Errors peak where |c0| nears its limit, so half of the cases crowd there.
double any_fraction(Random& random) {
  const double sign = random.sign();
  return sign * (random.chance(0.5) ? random.uniform(0, 1) : 1 - random.logarithmic(1e-6, 1));
}

// Takes turns through the decimals of two digits and the binary numbers of three, from 10^-8 up.
Shape round_c1(Random& random) {
  const std::uint64_t turn = random.index() / 2;
  const double c1 =
      random.index() % 2 == 0
          ? std::ldexp(static_cast<double>(4 + turn % 4), 4 - static_cast<int>(turn / 4 % 34))
          : static_cast<double>(10 + turn % 90) / std::pow(10.0, static_cast<double>(turn / 90 % 10));
  return at_fraction(c1, any_fraction(random));
}

void add_regions(Operation& op, const Arrays& a) {
  using Draw = std::function<Shape(Random&)>;
  const auto add = [&](const char* name, const Draw& draw, const std::function<bool(Shape)>& holds,
                       bool diagonal = false) {
    const auto generate = [=](Random& random, Draft item) {
      const Writer write(a, random, diagonal);
      write(draw(random), item);
    };
    op.regions.push_back({name, generate, [=](Item item) {
                            return holds(shape_of(a, item)) &&
                                   (!diagonal || zeros_in(item[a.q.value()]) >= 15);
                          }});
  };
  const auto add_range = [&](const char* name, double low, double high, bool evenly) {
    const auto draw = [=](Random& random) {
      const double c1 = evenly ? random.uniform(low, high) : random.logarithmic(low, high);
      return at_fraction(c1, any_fraction(random));
    };
    add(name, draw, [=](Shape shape) { return low <= shape.c1 && shape.c1 <= high; });
  };
  const auto any_size = [](double (*fraction)(Random&)) {
    return [fraction](Random& random) {
      const double c1 = random.logarithmic(1e-6, 100);
      return at_fraction(c1, fraction(random));
    };
  };
  const double eps = epsilon(a.format);
  const double tiny = smallest_normal(a.format);

  // Q's eight components are about Gaussian, so c1 is a sum of eight squares, with a mean of 0.04 at rho =
  // 0.1.
  add(
      "thermalised fields",
      [](Random& random) {
        const double c1 = -0.01 * std::log(random.uniform(0, 1) * random.uniform(0, 1) *
                                           random.uniform(0, 1) * random.uniform(0, 1));
        return at_fraction(c1, random.uniform(-1, 1));
      },
      [](Shape shape) { return 1e-3 <= shape.c1 && shape.c1 <= 0.25; });
  add(
      "smooth to rough fields",
      [](Random& random) {
        const double c1 = random.logarithmic(1e-5, 0.25);
        return at_fraction(c1, random.uniform(-1, 1));
      },
      [](Shape shape) { return 1e-5 <= shape.c1 && shape.c1 <= 0.25; });
  add_range("c1 up to 3", 0, 3, true);
  add_range("c1 from 3 to 30", 3, 30, true);
  add_range("c1 from 30 to 100", 30, 100, true);
  add_range("c1 over all scales", 1e-10, 100, false);
  add_range("c1 down to underflow", tiny * eps, 1e-10, false);
  add(
      "zero",
      [](Random& random) {
        return Shape{random.sign() * 0.0, 0};
      },
      [](Shape shape) { return shape.c1 == 0; });
  add("zero determinant", any_size([](Random& random) { return random.sign() * 0.0; }),
      [eps](Shape shape) { return shape.delta() > 1 - 16 * eps; });
  add("small determinant",
      any_size([](Random& random) { return random.sign() * random.logarithmic(1e-12, 1e-2); }),
      [](Shape shape) { return shape.delta() >= 0.99; });
  add("equal eigenvalues", any_size([](Random& random) { return random.sign(); }),
      [eps](Shape shape) { return shape.delta() < 16 * eps; });
  add("nearly equal eigenvalues",
      any_size([](Random& random) { return random.sign() * (1 - random.logarithmic(1e-15, 1e-2)); }),
      [](Shape shape) { return shape.delta() <= 1e-2; });
  // People put their cut-offs on such values, and a case must land on one to test the comparison.
  const auto is_round = [a](Shape shape) {
    const double digits = rounded_to_digits(shape.c1, 2);
    int exponent = 0;
    return round_to(working_element(a.format), digits) == shape.c1 ||
           std::fmod(8 * std::frexp(shape.c1, &exponent), 1) == 0;
  };
  if (!a.q) {
    add("round values of c1", round_c1, is_round);
    op.regions.back().least_cases = 1800;
    return;
  }
  add(
      "diagonal", any_size([](Random& random) {
        return random.pick({any_fraction(random), 0.0, 1.0, -1.0});
      }),
      [](Shape) { return true; }, true);
}

void add_cutoffs(Operation& op, const Arrays& a) {
  for (const double c1 :
       {4e-3, short_series_limit, halving_limits[0], halving_limits[1], halving_limits[2]}) {
    op.cutoffs.push_back({"c1", c1, [=](Random& random) {
                            const Writer write(a, random);
                            const double fraction = any_fraction(random);
                            return Path{c1 / 2, 2 * c1, [=](double at, Draft item) {
                                          write(at_fraction(at, fraction), item);
                                        }};
                          }});
  }
  // The closed form is in use from c1 = 0.004. Below c1 = 1, its cancellation hides what happens at |w| =
  // 0.05.
  const auto along_c0 = [a](double least_c1, double from) {
    return [=](Random& random) {
      const Writer write(a, random);
      const double c1 = round_to(working_element(a.format), random.logarithmic(least_c1, 100));
      const double limit = at_fraction(c1, 1 + 5 * epsilon(a.format)).c0;
      const double sign = from < 0 ? 1 : random.sign();
      return Path{from * limit, limit, [=](double at, Draft item) { write({sign * at, c1}, item); }};
    };
  };
  op.cutoffs.push_back({"delta", 0, along_c0(4e-3, 0.25)});
  op.cutoffs.push_back({"delta", 1e-3, along_c0(4e-3, 0.25)});
  op.cutoffs.push_back({"|w|", 0.05, along_c0(1, 1e-3)});
  op.cutoffs.push_back({"c0", 0, along_c0(1e-4, -1)});
}

}  // namespace

void add_sweep(Operation& operation, const Arrays& a) {
  operation.quantities = {{"c1", [a](Item item) { return shape_of(a, item).c1; }, 1e-6, 1e2},
                          {"|w|", [a](Item item) { return shape_of(a, item).w(); }, 1e-5, 1e1},
                          {"delta", [a](Item item) { return shape_of(a, item).delta(); }, 1e-10, 1},
                          {"c0", [a](Item item) { return shape_of(a, item).c0; }, 1e-12, 1e3}};
  add_regions(operation, a);
  add_cutoffs(operation, a);
}

}  // namespace ulpgate::stout
