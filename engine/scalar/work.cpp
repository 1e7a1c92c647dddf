// Takes the steps of scalar code to grow as a power of each size, and measures those powers.
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/scalar/tracked_reference.hpp>
#include <ulpgate/reference/scalar/sketch.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t usual_size = 12;
constexpr std::size_t longer_size = 48;
constexpr std::size_t draws = 8;
// The engine counts work in terms of MPFR arithmetic.
constexpr double terms_in_a_step = 1;
constexpr double steps_of_a_sweep = 0x1p24;
constexpr double fewest_cases = 12'000;

double steps_at(const ScalarRuns& runs, const Operation& operation, const Sizes& sizes) {
  scalar::Sketch sketch;
  double steps = 0;
  double count = 0;
  for (std::size_t draw = 0; draw < draws * draws && count < draws; ++draw) {
    Random random(0, draw);
    const Call call = realistic_item(operation, operation.sizes_of_one_item(sizes), random);
    if (!in_domain(operation, Item(call, 0))) continue;
    runs.run(sketch, Item(call, 0), ignore_value);
    steps += static_cast<double>(sketch.steps);
    count += 1;
  }
  return 1 + steps / std::max(count, 1.0);
}

}  // namespace

void set_work(const ScalarRuns& runs, Operation& operation) {
  const Sizes usual = equal_sizes(operation, usual_size);
  const double usual_steps = steps_at(runs, operation, usual);
  std::vector<double> powers(usual.size());
  for (std::size_t size = operation.splits_items() ? 1 : 0; size < usual.size(); ++size) {
    Sizes longer = usual;
    longer[size] = std::clamp(longer_size, operation.sizes[size].least, operation.sizes[size].most);
    longer = valid_sizes_near(operation, longer, size).value_or(usual);
    const double growth = static_cast<double>(longer[size]) / static_cast<double>(usual[size]);
    if (!(growth > 1)) continue;
    // Terms of lower order still count at these sizes, and must not hide the highest.
    const double power = std::log(steps_at(runs, operation, longer) / usual_steps) / std::log(growth);
    powers[size] = std::max(power, std::round(power + 0.1));
  }
  operation.work = [=, arrays = operation.arrays, splits = operation.splits_items()](const Sizes& sizes) {
    double work = terms_in_a_step * usual_steps * (splits ? static_cast<double>(sizes[0]) : 1);
    for (std::size_t size = 0; size < sizes.size(); ++size) {
      if (powers[size] > 0)
        work *= std::pow(static_cast<double>(sizes[size]) / static_cast<double>(usual[size]), powers[size]);
    }
    for (const ArraySpec& array : arrays) work += array.values(sizes);
    return work;
  };
  operation.work_of_part = nullptr;
  operation.reference_speed = 1;
  operation.runs_reference_whole = true;
  if (operation.splits_items() && !operation.has_sized_shapes())
    operation.cases = std::min(
        operation.cases, static_cast<std::size_t>(std::max(steps_of_a_sweep / usual_steps, fewest_cases)));
}

}  // namespace ulpgate
