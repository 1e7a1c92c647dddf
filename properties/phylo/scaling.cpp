// Reads rescales off a kernel's counts or its values, and builds paths through the thresholds.
#include <ulpgate/properties/phylo/scaling.hpp>

#include <algorithm>
#include <cmath>

namespace ulpgate::phylo {
namespace {

constexpr int most_rescales = 4;

double unscaled(double value, double rescales) {
  return rescales == 0 ? value : std::ldexp(value, static_cast<int>(-256 * std::clamp(rescales, -9.0, 9.0)));
}

bool is_rescaled_rightly(Values values, double rescales) {
  return !(rescales < 0 || needs_rescaling(values) || (rescales > 0 && largest_magnitude(values) > 1));
}

// Fast scaling keeps no counts, so they are read off the output: the fewest and the most rescales
// that fit it. They differ only where cancellation leaves nothing but rounding error.
std::pair<int, int> infer_rescales(const CombineArrays& a, Item input, Values output) {
  const auto value = a.product<double>(input, Signs::kept);
  const auto size = a.product<double>(input, Signs::dropped);
  std::array<double, most_rescales + 1> misfit{};
  for (int times = 0; times <= most_rescales; ++times) {
    for (std::size_t at = 0; at < site_size; ++at) {
      const double difference = std::abs(std::abs(unscaled(output[at], times)) - std::abs(value[at]));
      misfit[times] = std::max(misfit[times], difference / (size[at] + 0x1p-975));
    }
  }
  const auto fits = [good = std::max(std::ranges::min(misfit), 0x1p-46)](double m) { return m <= good; };
  return {std::ranges::find_if(misfit, fits) - misfit.begin(),
          misfit.rend() - std::find_if(misfit.rbegin(), misfit.rend(), fits) - 1};
}

double rescales_of(const CombineArrays& a, Item input, Item output, std::size_t group) {
  if (a.weights) return infer_rescales(a, input, output[a.parent]).first;
  return output[a.scale][group] - a.children.count(input, group);
}

bool total_adds_up(const CombineArrays& a, ArrayId weights, const Call& inputs, const Call& outputs) {
  double least = 0;
  double most = 0;
  for (std::size_t site = 0; site < inputs.count(); ++site) {
    const auto [fewest, most_times] = infer_rescales(a, Item(inputs, site), Item(outputs, site)[a.parent]);
    least += inputs[weights][site] * fewest;
    most += inputs[weights][site] * most_times;
  }
  return all_between(outputs[a.scale], least, most);
}

// What the threshold is compared with. Of several rates, the smallest that is not zero.
double largest_product(const CombineArrays& a, Item item) {
  const auto product = a.product<double>(item, Signs::kept);
  const std::size_t size = a.children.form.group_size();
  double least = 0;
  for (std::size_t first = 0; first < site_size; first += size) {
    const double largest = largest_magnitude(Values(product).subspan(first, size));
    if (least == 0 || (largest > 0 && largest < least)) least = largest;
  }
  return least;
}

// Scales the right child through a threshold, with the product's largest value in a chosen place.
// With a count for each rate, only that place's rate moves.
Path threshold_path(const CombineArrays& a, double left_size, Random& random) {
  const std::size_t place = random.below(site_size);
  const std::size_t group_size = a.children.form.group_size();
  const std::size_t first = place - place % group_size;
  const double others = random.pick({0.5, 1e-3, 1e-30, 0.0});
  const std::size_t code = random.chance(0.5) ? 15 : 1 + random.below(15);
  std::array<SiteValues, 2> shapes{};
  for (SiteValues& shape : shapes) {
    random.fill_uniform(shape, a.ev ? -1 : 0, 1);
    multiply_by(std::span(shape).subspan(first, group_size), others);
    shape[place] = a.ev ? random.sign() : 1;
  }
  multiply_by(std::span(shapes[0]).subspan(first, group_size), left_size);
  return {scaling_threshold, 1, [=](double size, Draft item) {
            a.children.left.set_code(item, code);
            if (!a.children.left.is_tip()) std::ranges::copy(shapes[0], a.children.left.vector(item).begin());
            std::ranges::copy(shapes[1], a.children.right.vector(item).begin());
            multiply_by(a.children.right.vector(item).subspan(first, group_size), size);
            if (a.weights) item[*a.weights][0] = 3;
          }};
}

}  // namespace

void add_scaling_rule(Operation& operation, ArrayId parent, std::size_t size, const Rescales& rescales) {
  operation.decode = [=](Item input, Draft output) {
    for (std::size_t group = 0; group < site_size / size; ++group) {
      const double times = rescales(input, output, group);
      for (double& value : output[parent].subspan(group * size, size)) value = unscaled(value, times);
    }
  };
  const auto holds = [=](Item input, Item output) {
    for (std::size_t group = 0; group < site_size / size; ++group) {
      if (!is_rescaled_rightly(output[parent].subspan(group * size, size), rescales(input, output, group)))
        return false;
    }
    return true;
  };
  operation.rules.push_back({"scaling",
                             "the largest magnitude under one count is 0 or at least 2^-256, and at most 1 "
                             "after a rescale, and a count is at least the children's sum",
                             holds});
}

void add_scaling_rules(Operation& operation, const CombineArrays& a) {
  add_scaling_rule(operation, a.parent, a.children.form.group_size(), std::bind_front(rescales_of, a));
  if (!a.weights) return;
  operation.rules.push_back({"total", "the total is the sum of weight times rescales",
                             [a, weights = *a.weights](Item input, Item output) {
                               return total_adds_up(a, weights, input.call(), output.call());
                             },
                             Scope::call});
}

void add_scaling_regions(Operation& operation, const CombineArrays& a) {
  const auto product = [a](Item item) { return largest_product(a, item); };
  operation.quantities.push_back({"largest product", product, 0x1p-1000, 1});
  for (const int times : {1, 2}) {
    const double threshold = std::ldexp(1, -256 * times);
    const auto generate = [a, times](Random& random, Draft item) {
      a.children.draw(random, item, random.logarithmic(0x1p-255, times == 1 ? 0x1p-128 : 0x1p-254),
                      times == 1 ? 1e-4 : 1e-30);
      a.children.right.draw_counts(random, item, 3);
    };
    operation.regions.push_back(
        {times == 1 ? "one rescale" : "two rescales or more", generate, [=](Item item) {
           const double size = product(item);
           return size < threshold && size > (times == 1 ? threshold * scaling_threshold : 0);
         }});
    if (times + a.children.form.tips > 2) continue;
    const auto path = [a, times](Random& random) {
      return threshold_path(a, times == 1 ? random.logarithmic(0x1p-200, 0x1p-20) : scaling_threshold,
                            random);
    };
    operation.cutoffs.push_back({"largest product", threshold, path, times == 1 ? "2^-256" : "2^-512"});
  }
}

}  // namespace ulpgate::phylo
