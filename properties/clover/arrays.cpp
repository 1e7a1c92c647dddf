// Declares a field's arrays, and judges q16 by what its codes stand for, their form and their bias.
#include <ulpgate/properties/clover/arrays.hpp>

#include <algorithm>

namespace ulpgate::clover {

FieldArrays::FieldArrays(Operation& operation, const std::string& name, Content of, Format in, Role as)
    : content(of), format(in), role(as) {
  const auto declare = [&](const std::string& array, const std::vector<std::size_t>& shape, Element element) {
    return role == Role::input ? operation.input(array, shape, element)
                               : operation.output(array, shape, element);
  };
  const bool spinors = content == Content::spinors;
  values = declare(name, spinors ? std::vector<std::size_t>{4, 3, 2} : std::vector{blocks, block_size},
                   format == Format::q16 ? Element::i16 : working_element(format));
  operation.explain(spinors ? "[spin][colour][re, im]"
                            : "a block's 6 diagonal entries, then its lower triangle by column as (re, im)");
  if (format != Format::q16) return;
  norms = declare(name + "_norm", std::vector(spinors ? 0 : 1, blocks), Element::f32);
  operation.explain("the largest |component|; a code s stands for norm s / 32767");
}

void FieldArrays::write(Values site, Draft item) const {
  std::ranges::copy(site.first(size()), item[values].begin());
  for (std::size_t group = 0; norms && group < groups_of(content); ++group) {
    const std::span<double> codes = item[values].subspan(group * group_size(), group_size());
    const double norm = item[*norms][group] = largest_magnitude(codes);
    if (norm > 0) multiply_by(codes, largest_code / norm);
  }
}

bool FieldArrays::is_valid(Item item) const {
  for (std::size_t group = 0; norms && group < groups_of(content); ++group) {
    const double norm = item[*norms][group];
    const double largest = largest_magnitude(item[values].subspan(group * group_size(), group_size()));
    if (norm < 0 || largest > largest_code) return false;
  }
  return true;
}

Field FieldArrays::bind(void* const* arrays, std::size_t stride) const {
  const Arguments in{.arrays = arrays};
  if (norms) return {in.get<std::int16_t>(values), in.get<float>(norms), stride};
  return format == Format::f64 ? Field(in.get<double>(values), stride) : Field(in.get<float>(values), stride);
}

void judge_as_codes(Operation& operation, const FieldArrays& source, const FieldArrays& output,
                    const std::string& region) {
  operation.decode = [output](Item, Draft out) {
    std::copy_n(output.decoded(out).begin(), output.size(), out[output.values].begin());
  };
  operation.rules.push_back(
      {"codes",
       "codes lie within 32767 either way under a norm that is not negative, and zeros give codes of 0",
       [=](Item in, Item out) {
         const bool from_zeros = zeros_in(in[source.values]) == source.size();
         return output.is_valid(out) && (!from_zeros || zeros_in(out[output.values]) == output.size());
       }});

  constexpr std::size_t least_samples = 100'000;
  const auto sample = [output](Item out, std::span<const Wanted> wanted, std::vector<double>& samples) {
    for (std::size_t i = 0; i < output.size(); ++i) {
      const double step = wanted[output.size() + i / output.group_size()].high / largest_code;
      const double error = out[output.values][i] - wanted[i].high;
      if (step > 0) samples.push_back((wanted[i].high < 0 ? -error : error) / step);
    }
  };
  // Rounding errors lie evenly within half a step.
  operation.pools.push_back(
      {"bias", "the mean of sign(exact) error, in steps,", region, 0.01, least_samples, 0.29, sample});
  std::ranges::find(operation.regions, region, &Region::name)->least_cases =
      least_samples / output.size() + 1;
}

}  // namespace ulpgate::clover
