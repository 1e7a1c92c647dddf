// Declares stout.step on small lattices of every shape, and makes a Smearer its kernel.
#include <ulpgate/properties/stout/step.hpp>

#include <numeric>

#include <ulpgate/fixtures/common/complex.hpp>
#include <ulpgate/fixtures/synthetic/simulate.hpp>
#include <ulpgate/properties/common/values.hpp>

namespace ulpgate::stout {
namespace {

using At = StepArrays;

// Links that were stored in f32 are this far from unitary.
constexpr double unitarity_tolerance = 1e-5;
// It makes the planner keep a call to about 300 sites, which MPFR confirms in a second.
constexpr double work_of_a_site = 7000;

bool is_unitary(const double* link) {
  using C = PlainComplex<double>;
  for (std::size_t at = 0; at < 9; ++at) {
    C entry{at % 4 == 0 ? -1.0 : 0.0, 0};
    for (std::size_t k = 0; k < 3; ++k)
      entry = entry + C::at(link + at / 3 * 6 + 2 * k) * C::at(link + at % 3 * 6 + 2 * k).conjugate();
    if (!(std::abs(entry.re) + std::abs(entry.im) <= unitarity_tolerance)) return false;
  }
  return true;
}

bool step_contains(Item item) {
  std::size_t sites = item.call().count();
  for (const ArrayId extent : {At::lx, At::ly, At::lz}) {
    if (item[extent][0] < 1 || sites % static_cast<std::size_t>(item[extent][0]) != 0) return false;
    sites /= static_cast<std::size_t>(item[extent][0]);
  }
  for (std::size_t first = 0; first < item[At::links].size(); first += link_size) {
    if (!is_unitary(&item[At::links][first])) return false;
  }
  return std::abs(item[At::rho][0]) <= 1 && all_between(item[At::spatial], 0, 1);
}

// Each extent keeps what it has in common with the sites that are left.
void fit_extents(Draft item) {
  std::size_t sites = item.call().count();
  for (const ArrayId extent : {At::lx, At::ly, At::lz}) {
    const std::size_t fitting = std::gcd(sites, static_cast<std::size_t>(std::max(item[extent][0], 1.0)));
    item[extent][0] = static_cast<double>(fitting);
    sites /= fitting;
  }
}

// The count's prime factors go to the shortest extent, which makes a lattice as users have them, or to any.
void draw_extents(Random& random, Draft item) {
  std::array<std::size_t, directions> extents{1, 1, 1, 1};
  const bool evenly = random.chance(0.6);
  for (std::size_t rest = item.call().count(), factor = 2; rest > 1;) {
    if (rest % factor != 0) {
      ++factor;
      continue;
    }
    rest /= factor;
    (evenly ? *std::ranges::min_element(extents) : extents[random.below(directions)]) *= factor;
  }
  std::rotate(extents.begin(), extents.begin() + static_cast<int>(random.below(directions)), extents.end());
  item[At::lx][0] = static_cast<double>(extents[0]);
  item[At::ly][0] = static_cast<double>(extents[1]);
  item[At::lz][0] = static_cast<double>(extents[2]);
}

void add_step_regions(Operation& op) {
  const auto anything = [](Item) { return true; };
  const auto add_field = [&](const char* name, double least_spread, double most_spread) -> Region& {
    const auto generate = [=](Random& random, Draft item) {
      const double spread = most_spread == 0 ? 0 : random.logarithmic(least_spread, most_spread);
      std::ranges::copy(generate_field({{item.call().count(), 1, 1, 1}}, random.bits(), spread).links,
                        item[At::links].begin());
    };
    return op.regions.emplace_back(Region{name, generate, anything});
  };
  add_field("thermalised fields", realistic_spread, realistic_spread);
  add_field("smooth fields", 1e-8, 0.3);
  add_field("hot fields", 3, 100);
  add_field("cold fields", 0, 0);
  // Only from an extent of 3 up do the two neighbours along it differ.
  Region& large = add_field("three sites or more each way", realistic_spread, realistic_spread);
  large.count = [](Random& random) { return std::size_t{27} * random.pick({3, 5}); };
  large.only_least_cases = true;

  const auto add_weights = [&](const char* name, double least_rho, double most_rho, bool spatial) {
    const auto generate = [=](Random& random, Draft item) {
      item[At::rho][0] = random.uniform(least_rho, most_rho);
      item[At::spatial][0] = spatial ? 1 : 0;
      draw_extents(random, item);
    };
    const auto holds = [=](Item item) {
      return all_between(item[At::rho], least_rho, most_rho) && (item[At::spatial][0] != 0) == spatial;
    };
    op.regions.push_back({name, generate, holds, Scope::call});
  };
  add_weights("usual rho", 0.05, 0.16, false);
  add_weights("spatial steps", 0.05, 0.25, true);
  add_weights("any rho", -1, 1, false);
}

template <class T>
T number_in(const Arguments& in, ArrayId array) {
  return *static_cast<const T*>(in.host_inputs[static_cast<std::size_t>(array)]);
}

}  // namespace

Operation declare_step() {
  Operation op("stout.step", Format::f64, Kind::whole_array);
  op.meaning = "one stout step of a periodic lattice in place, and the mean plaquette after it";
  const Extent sites = op.items("sites", 1);
  op.shared("rho");
  op.shared("spatial", {}, Element::i32);
  op.explain("1 to smear only the spatial links, with spatial staples");
  for (const char* extent : {"lx", "ly", "lz"}) op.shared(extent, {}, Element::i32);
  op.input("links", {sites, directions, 3, 3, 2});
  op.explain("[t][z][y][x][direction][row][column][re, im]");
  op.output("plaquette");
  op.update(At::links);
  op.domain = {"lx ly lz divides the sites; |rho| <= 1; the links are unitary to 10^-5", step_contains,
               fit_extents};
  op.ties.push_back({{At::links}, [](Draft item) {
                       std::ranges::copy(generate_field({{item.call().count(), 1, 1, 1}}, 1, 0).links,
                                         item[At::links].begin());
                     }});
  op.measure = relative_to("1 + 6 |rho|");
  op.budget = at_most(8);
  op.work = [](const Sizes& sizes) { return work_of_a_site * static_cast<double>(sizes[0]); };
  op.cases = 400;
  op.quantities.push_back({"rho", [](Item item) { return item[At::rho][0]; }, 1e-3, 1});
  add_step_reference(op);
  add_step_regions(op);
  return op;
}

Kernel step_kernel_of(const SmearerSource& source, bool on_device) {
  const auto prepare = [source](const Arguments& in) {
    const auto extent = [&](ArrayId array) {
      return static_cast<std::size_t>(number_in<std::int32_t>(in, array));
    };
    const std::shared_ptr<Smearer> smearer =
        source(lattice_of(in.count(), extent(At::lx), extent(At::ly), extent(At::lz)),
               in.get<double>(At::links), static_cast<Stream>(in.stream));
    const auto run = [smearer, rho = number_in<double>(in, At::rho),
                      spatial = number_in<std::int32_t>(in, At::spatial) != 0] {
      smearer->step(rho, spatial);
      return 0;
    };
    const auto fetch = [smearer, plaquette = in.get<double>(At::plaquette)] {
      smearer->plaquette(plaquette);
      smearer->fetch();
      return 0;
    };
    return PreparedCall{run, fetch};
  };
  return {.call = RunAndFetch{prepare}, .prepare = prepare, .on_device = on_device};
}

}  // namespace ulpgate::stout
