// Makes the conventional test's calls in a worker, and compares them with one fixed tolerance.
#include <ulpgate/properties/mutants/usual_practice.hpp>

#include <algorithm>
#include <map>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/worker/kernel_watch.hpp>
#include <ulpgate/engine/execute/workspace.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/oracle.hpp>
#include <ulpgate/properties/mutants/mutants.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate::mutants {
namespace {

constexpr const char* task_name = "usual practice";
constexpr std::size_t tested_counts[] = {0, 1, 2, 3, 7, 8, 9, 17, 33, 100, 257, 1024};
constexpr std::size_t tested_other_size = 17;

// Each fills one item's array. Codes and shared arrays keep their realistic values.
using Filling = void (*)(Random&, std::span<double>);
template <int Decades>
void fill_scaled(Random& random, std::span<double> values) {
  random.fill_uniform(values, 0, std::pow(10.0, Decades));
}
constexpr Filling fillings[] = {
    [](Random&, std::span<double>) {},
    [](Random& random, std::span<double> values) { random.fill_uniform(values, -1, 1); },
    fill_scaled<0>,
    fill_scaled<-10>,
    fill_scaled<-30>,
    fill_scaled<3>,
    fill_scaled<10>,
    [](Random&, std::span<double> values) { std::ranges::fill(values, 0.0); },
    [](Random&, std::span<double> values) { std::ranges::fill(values, 1.0); },
    [](Random&, std::span<double> values) { std::ranges::fill(values, -1.0); }};

// Those that lie in the domain.
std::vector<Call> tested_calls(const Operation& operation) {
  const Sweep sweep(operation, 1, Effort::quick);
  std::vector<Call> calls;
  Random random(1);
  for (const std::size_t count : tested_counts) {
    Sizes sizes(operation.sizes.size(), tested_other_size);
    sizes[0] = count;
    if (!sizes_are_valid(operation, sizes) || work_of(operation, sizes) > most_call_work) continue;
    const Call realistic = sweep.sample(sweep.realistic_region(), sizes).call;
    for (const Filling fill : fillings) {
      Call call = realistic;
      for (const ArrayId id : operation.arrays_of(Role::input)) {
        if (operation[id].scope == Scope::item && operation[id].element != Element::u8)
          fill(random, call[id]);
      }
      if (settle_call(operation, call)) calls.push_back(std::move(call));
    }
  }
  return calls;
}

Call run_unguarded(const Operation& operation, const Kernel& kernel, const Call& inputs) {
  // As in a test's heap, there is memory on both sides of each array.
  constexpr std::size_t slack = 4096;
  Workspace memory(nullptr, 1);
  std::vector<void*> arrays;
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    arrays.push_back(array.updates
                         ? arrays[static_cast<std::size_t>(*array.updates)]
                         : memory.allocate<std::byte>(array.bytes(inputs.sizes) + 2 * slack) + slack);
    store_elements(array.element, inputs[ArrayId{i}], arrays.back());
  }
  {
    const KernelWatch watch;
    kernel.call({.sizes = inputs.sizes, .arrays = arrays.data(), .host_inputs = arrays.data()});
  }
  Call outputs = blank_call(operation, inputs.sizes, Role::output);
  for (const ArrayId id : operation.arrays_of(Role::output))
    load_elements(operation[id].element, arrays[static_cast<std::size_t>(id)], outputs[id]);
  return outputs;
}

bool is_close(const Operation& operation, const Call& inputs, const Oracle& oracle, Call outputs) {
  const std::map<Format, double> tolerances{
      {Format::f64, 1e-11}, {Format::f32, 1e-4}, {Format::q16, 1e-3}, {Format::u32, 0}};
  for (std::size_t result = 0; result < oracle.results(); ++result) {
    if (operation.decode) operation.decode(Item(inputs, result), Draft(outputs, result));
    for (const ResultPart& part : oracle.parts()) {
      const std::span<const Wanted> wanted = oracle.wanted(result).subspan(part.first, part.size);
      double size = 0;
      for (const Wanted& one : wanted) size = std::max(size, std::abs(one.high));
      const auto is_near = [limit = size * tolerances.at(operation.format)](double got, const Wanted& one) {
        return one.scale == unjudged || got == one.high || std::abs(got - one.high) <= limit;
      };
      if (!std::ranges::equal(Item(outputs, result)[part.array], wanted, is_near)) return false;
    }
  }
  return true;
}

bool passes(const Operation& operation, const Kernel& kernel, const Kernel& sound) {
  return std::ranges::all_of(tested_calls(operation), [&](const Call& call) {
    const Oracle oracle(operation, call);
    return is_close(operation, call, oracle, run_unguarded(operation, kernel, call)) ||
           !is_close(operation, call, oracle, run_unguarded(operation, sound, call));
  });
}

}  // namespace

bool passes_usual_practice(const std::string& backend, const std::string& operation_key,
                           const WorkerOptions& options) {
  std::string reply;
  const Ending ending = run_task(options, task_name, to_message(std::vector{backend, operation_key}), reply);
  return ending.way == Ending::Way::done && from_message<bool>(reply);
}

void add_usual_practice_task(Catalog& catalog) {
  catalog.tasks[task_name] = [](const Catalog& own, const std::string& message) {
    const auto request = from_message<std::vector<std::string>>(message);
    const auto kernel_of = [&](const std::string& backend) {
      return own.find_backend(backend)->kernels.at(request[1]);
    };
    return to_message(passes(*own.select({request[1]})[0], kernel_of(request[0]), kernel_of(sound_backend)));
  };
}

}  // namespace ulpgate::mutants
