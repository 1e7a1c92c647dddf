// Each kind of site has a draw, and a test of whether a site is of that kind.
#include <ulpgate/properties/clover/draws.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/reference/clover.hpp>

namespace ulpgate::clover {
namespace {

template <class Draw>
auto each_group(std::size_t size, Draw draw) {
  return [=](Random& random, std::span<double> site) {
    for (std::size_t first = 0; first < site.size(); first += size) draw(random, site.subspan(first, size));
  };
}

void draw_near_one(Random& random, std::span<double> block) {
  random.fill_uniform(block, -0.1, 0.1);
  for (double& entry : block.first(6)) entry += 1;
}

bool is_near_one(Values site) {
  return all_between(site.first(6), 0.75, 1.25) && largest_magnitude(site.subspan(6, block_size - 6)) <= 0.25;
}

}  // namespace

// A Householder reflection of a diagonal matrix: H D H with H = 1 - 2 v v^H.
void draw_with_eigenvalues(Random& random, const std::array<double, 6>& eigenvalues,
                           std::span<double> block) {
  std::array<reference::Complex<double>, 6> v;
  double norm = 0;
  double weighted = 0;
  for (std::size_t i = 0; i < 6; ++i) {
    v[i] = {random.uniform(-1, 1), random.uniform(-1, 1)};
    norm += v[i].norm();
    weighted += v[i].norm() * eigenvalues[i];
  }
  reference::CloverBlock<double> m;
  for (std::size_t at = 0; at < 36; ++at) {
    const double factor = (4 * weighted / norm - 2 * (eigenvalues[at / 6] + eigenvalues[at % 6])) / norm;
    m.entries[at] = v[at / 6] * v[at % 6].conjugate() * factor;
  }
  for (std::size_t i = 0; i < 6; ++i) m(i, i).re += eigenvalues[i];
  reference::pack_block(m, block.data());
}

std::vector<SiteKind> clover_kinds(Format format) {
  const auto blockwise = [](auto draw) { return each_group(block_size, draw); };
  const auto nearly_singular = [least = std::sqrt(epsilon(format)) / 8](Random& random,
                                                                        std::span<double> block) {
    std::array<double, 6> eigenvalues{};
    for (double& value : eigenvalues) value = random.sign() * random.uniform(0.5, 2);
    eigenvalues[random.below(6)] *= random.logarithmic(least, 1e-2);
    if (random.chance(0.3)) eigenvalues[random.below(6)] *= random.logarithmic(least, 1);
    draw_with_eigenvalues(random, eigenvalues, block);
  };
  const auto norm_ratio = [](Values site) {
    return largest_magnitude(site.first(block_size)) / largest_magnitude(site.last(block_size));
  };
  return {
      {"A near 1", blockwise(draw_near_one),
       [](Values site) { return is_near_one(site) && is_near_one(site.last(block_size)); }},
      {"general A", [](Random& random, std::span<double> site) { random.fill_uniform(site, -2, 2); },
       [](Values site) { return !is_near_one(site) && largest_magnitude(site) <= 2; }},
      {"indefinite A", blockwise([](Random& random, std::span<double> block) {
         draw_near_one(random, block);
         for (double& entry : block.first(6)) entry *= random.sign();
       }),
       [](Values site) {
         return std::ranges::min(site.first(6)) < 0 && std::ranges::max(site.first(6)) > 0;
       }},
      {"nearly singular A", blockwise(nearly_singular),
       [](Values site) { return Conditioning(site.first(block_size), 0).condition() > 1e3; }},
      {"entries of very different sizes",
       [](Random& random, std::span<double> site) {
         for (double& entry : site)
           entry = random.sign() * std::ldexp(random.uniform(1, 2), 10 - static_cast<int>(random.below(36)));
       },
       [](Values site) { return spread(site) > 1e3; }},
      {"blocks of different norms", blockwise([](Random& random, std::span<double> block) {
         draw_near_one(random, block);
         multiply_by(block, random.logarithmic(1e-8, 1e8));
       }),
       [=](Values site) { return norm_ratio(site) > 10 || norm_ratio(site) < 0.1; }},
      {"zero rows in A", blockwise([](Random& random, std::span<double> block) {
         draw_near_one(random, block);
         const std::size_t chosen = random.below(8);
         reference::for_each_stored_entry([&](std::size_t row, std::size_t column, std::size_t index) {
           if (row == chosen || column == chosen || chosen == 6)
             multiply_by(block.subspan(index, row == column ? 1 : 2), 0);
         });
       }),
       [](Values site) {
         return has_zero_row(site.first(block_size)) || has_zero_row(site.last(block_size));
       }},
  };
}

std::vector<SiteKind> value_kinds(Format format, std::size_t group_size) {
  const auto with_norm = [=](double low, double high) {
    return each_group(group_size, [=](Random& random, std::span<double> group) {
      random.fill_uniform(group, -1, 1);
      multiply_by(group, random.logarithmic(low, high) / largest_magnitude(group));
    });
  };
  const auto has_norm = [](double low, double high) {
    return [=](Values site) {
      return low * 0.999 <= largest_magnitude(site) && largest_magnitude(site) <= high * 1.001;
    };
  };
  const double tiny = format == Format::f64 ? 1e-306 : 1e-36;
  const double huge = largest_finite(format);
  return {
      {"Gaussian", [](Random& random, std::span<double> site) { random.fill_gaussian(site, 1); },
       [](Values site) {
         return zeros_in(site) < 3 && largest_magnitude(site) > 0.5 && largest_magnitude(site) < 8;
       }},
      {"zero", [](Random&, std::span<double>) {}, has_norm(0, 0)},
      {"one-hot",
       [](Random& random, std::span<double> site) {
         site[random.index() % site.size()] = random.sign() * random.logarithmic(1e-3, 1e3);
       },
       [](Values site) { return zeros_in(site) + 1 == site.size(); }},
      {"tiny norms", with_norm(tiny, tiny * 1e4), has_norm(tiny, tiny * 1e4)},
      {"huge norms", with_norm(huge / 64, huge), has_norm(huge / 64, huge)},
      {"norms of every size", with_norm(tiny, huge), has_norm(tiny, huge)},
      {"equal magnitudes",
       [](Random& random, std::span<double> site) {
         const double size = random.logarithmic(1e-3, 1e3);
         for (double& value : site) value = size * random.sign();
       },
       [](Values site) { return zeros_in(site) == 0 && spread(site) == 1; }},
  };
}

void draw_into(const SiteKind& kind, const FieldArrays& field, Random& random, Draft item) {
  SiteValues<> site{};
  kind.draw(random, std::span(site).first(field.size()));
  field.write(site, item);
}

bool holds_for(const SiteKind& kind, const FieldArrays& field, Item item) {
  const SiteValues<> site = field.decoded(item);
  return kind.holds(Values(site).first(field.size()));
}

void add_twist_regions(Operation& operation, ArrayId a) {
  operation.logarithmic_region("ordinary twist", a, 1e-3, 1);
  operation.uniform_region("zero twist", a, 0, 0);
  operation.logarithmic_region("tiny twist", a, 1e-15, 1e-3);
  operation.logarithmic_region("large twist", a, 1, 1e4);
}

}  // namespace ulpgate::clover
