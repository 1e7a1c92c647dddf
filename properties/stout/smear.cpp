// Loads a field, smears it on a backend in a worker, and samples its Q for the gate.
#include <ulpgate/properties/stout/smear.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/fixtures/common/staples.hpp>
#include <ulpgate/fixtures/synthetic/simulate.hpp>
#include <ulpgate/properties/stout/field_driver.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate::stout {
namespace {

constexpr const char* task_name = "stout.smear";
constexpr std::size_t most_sampled_links = 65'536;

Measurement measure(const Catalog& catalog, const SmearRequest& request) {
  // A plug-in has an OpenMP runtime of its own, which reads this as it loads.
  setenv("OMP_NUM_THREADS", std::to_string(request.threads).c_str(), 1);
  const Backend& backend = open_backend(catalog, request.source);
  const std::string kernel = smearing_kernel_of(backend);
  if (kernel.empty())
    return {.status = Status::not_run, .note = "it has no stout.step, and no stout.exp in f64"};
  set_kernel_threads(request.threads);
  Field field = request.load().field;
  if (request.steps == 0)
    return {.value = mean_plaquette(field), .note = "with no step, the plaquette needs none of its kernels"};
  const auto driver = open_field_driver(catalog, backend, kernel, field, request.smearing(), request.threads);
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t step = 0; step < request.steps; ++step) driver->step();
  if (driver->device() != nullptr) driver->device()->synchronize();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  Measurement measurement{.value = driver->plaquette(), .seconds = time.count()};
  if (!request.source.library.empty())
    measurement.note = uncalled_kernels(backend, {kernel, exponential_key});
  return measurement;
}

}  // namespace

GaugeFile SmearRequest::load() const {
  std::optional<Lattice> lattice;
  if (!extents.empty()) lattice = {{extents.at(0), extents.at(1), extents.at(2), extents.at(3)}};
  if (!file.empty()) return read_gauge(file, lattice);
  if (lattice) require_memory(*lattice, "--lattice");
  // The weak field's c1 is near 1e-7, which is below any cut-off of a closed form.
  constexpr double weak_spread = 1e-3;
  const double spread = start == Start::rough ? realistic_spread : start == Start::weak ? weak_spread : 0;
  const Lattice usual = start == Start::rough ? Lattice{{6, 6, 6, 8}} : Lattice{{4, 4, 4, 4}};
  return {generate_field(lattice.value_or(usual), 1, spread),
          fmt::format("a generated {} field, since no file was given", name_of(start))};
}

std::vector<Call> field_generators(const Operation& exponential, const Field& field,
                                   const Smearing& smearing) {
  constexpr std::size_t call_size = 1021;
  const std::size_t per_site = smearing.smeared_directions();
  const std::size_t links = field.lattice.sites() * per_site;
  const std::size_t sampled = std::min(links, most_sampled_links);
  std::vector<Call> calls;
  for (std::size_t first = 0; first < sampled; first += call_size) {
    Call& call = calls.emplace_back(blank_call(exponential, std::min(call_size, sampled - first)));
    for (std::size_t i = 0; i < call.count(); ++i) {
      // One link from each equal share of the field, at random, since a fixed stride would favour one
      // direction.
      const std::size_t link = (first + i) * links / sampled + mix(first, i) % (links / sampled);
      compute_generator(field, smearing, link / per_site, link % per_site, Draft(call, i)[ArrayId{0}].data());
    }
    if (!settle_call(exponential, call)) {
      throw InputError(fmt::format("with rho = {} this field has a Q outside the domain: {}", smearing.rho,
                                   exponential.domain.meaning));
    }
  }
  return calls;
}

std::vector<Sides> count_sides(const Operation& operation, const std::vector<Call>& calls) {
  std::vector<Sides> counts;
  for (const Cutoff& cutoff : operation.cutoffs) {
    Sides& sides = counts.emplace_back(Sides{cutoff_name(cutoff)});
    for (const Call& call : calls) {
      for (std::size_t i = 0; i < call.count(); ++i) {
        const double value = operation.find_quantity(cutoff.quantity)->of(Item(call, i));
        ++(value < cutoff.value ? sides.below : value > cutoff.value ? sides.above : sides.on);
      }
    }
  }
  return counts;
}

Measurement judge_backend(const Runner& runner, SmearRequest request, double reference) {
  request.source = runner.source();
  Measurement measurement = measure_in_worker(runner, task_name, to_message(request));
  judge(measurement, std::isnan(measurement.value) ? HUGE_VAL : measurement.value - reference,
        plaquette_budget);
  return measurement;
}

void add_smear_task(Catalog& catalog) {
  catalog.tasks[task_name] = [](const Catalog& own, const std::string& message) {
    return to_message(measure(own, from_message<SmearRequest>(message)));
  };
}

}  // namespace ulpgate::stout
