// Chooses a subject's data and contenders. It checks each one's output before it times them together.
#include <ulpgate/bench/suite.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/bench/peer_tree.hpp>
#include <ulpgate/bench/roofline.hpp>
#include <ulpgate/bench/watch.hpp>
#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/formula/specification.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/fixtures/synthetic/simulate.hpp>
#include <ulpgate/properties/phylo/tree_driver.hpp>
#include <ulpgate/properties/stout/field_driver.hpp>
#include <ulpgate/properties/stout/smear.hpp>
#include <ulpgate/properties/stout/step.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/record/shortage.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
// The large sizes shrink to fit the memory that the job may use. A staged kernel copies its arrays, and a
// whole array is also held as doubles for its reference.
constexpr std::size_t memory_over_arrays = 4;
constexpr std::size_t memory_over_whole_array = 16;
// A peer keeps every node of the large tree.
constexpr std::size_t memory_a_site = 32'768;
constexpr std::size_t memory_for_the_large_field = 1024 * mebibyte;

std::size_t cache_bytes(int level, std::size_t absent) {
  for (const auto& cache : benchmark::CPUInfo::Get().caches) {
    if (cache.level == level) return static_cast<std::size_t>(cache.size);
  }
  return absent;
}

std::size_t bytes_for(const Operation& operation, const std::string& size, bool on_device) {
  if (size == "l2") return on_device ? 16 * mebibyte : cache_bytes(2, mebibyte) / 2;
  if (!operation.splits_items()) return std::min(256 * mebibyte, usable_memory() / memory_over_whole_array);
  if (on_device) return 2048 * mebibyte;
  const std::size_t past_the_caches = std::clamp(8 * cache_bytes(3, 0), 256 * mebibyte, 2048 * mebibyte);
  return std::min(past_the_caches, usable_memory() / memory_over_arrays);
}

phylo::Problem simulated_problem(const std::string& size) {
  if (size == "l2") return phylo::simulate_problem(300, 1000, 1);
  return phylo::simulate_problem(64, std::min<std::size_t>(115'000, usable_memory() / memory_a_site), 1);
}

stout::Lattice lattice_for(const std::string& size) {
  if (size == "l2") return {{4, 4, 4, 4}};
  return usable_memory() < memory_for_the_large_field ? stout::Lattice{{8, 8, 16, 16}}
                                                      : stout::Lattice{{16, 16, 16, 32}};
}

std::size_t links_of(const stout::Field& field) { return field.lattice.sites() * stout::directions; }

// It is periodic as before, so it has the same plaquette after any step.
stout::Field doubled_each_way(const stout::Field& field) {
  stout::Field large{field.lattice};
  for (std::size_t& extent : large.lattice.extents) extent *= 2;
  large.links.reserve(links_of(large) * stout::link_size);
  for (std::size_t site = 0; site < large.lattice.sites(); ++site) {
    std::size_t source = 0;
    std::size_t stride = 1;
    std::size_t rest = site;
    for (const std::size_t extent : field.lattice.extents) {
      source += rest % extent * stride;
      stride *= extent;
      rest /= 2 * extent;
    }
    const double* links = field.link(source, 0);
    large.links.insert(large.links.end(), links, links + stout::directions * stout::link_size);
  }
  return large;
}

class Suite {
 public:
  Suite(const Catalog& catalog, const BenchRequest& request)
      : catalog_(catalog), request_(request), timer_(request) {
    // A plug-in has an OpenMP runtime of its own, which reads this as it loads.
    setenv("OMP_NUM_THREADS", "1", 1);
    for (const BackendSource& source : request.sources) backends_.push_back(&open_backend(catalog, source));
  }

  BenchReply run() {
    set_kernel_threads(1);
    if (request_.subject == whole_subjects[0]) {
      time_tree(request_.size);
    } else if (request_.subject == whole_subjects[1]) {
      time_smearing(request_.size);
    } else {
      const Operation operation =
          as_configured(request_.declaration.empty() ? *catalog_.select({request_.subject})[0]
                                                     : declare_formula_again(request_.declaration),
                        request_);
      for (const bool on_device : {false, true}) time_operation(operation, request_.size, on_device);
    }
    timer_.write_to(reply_);
    return reply_;
  }

 private:
  // The classic kernels are known to be wrong, and are timed as the baseline all the same.
  bool is_classic(const Backend& backend) const {
    return backend.name.starts_with("classic") && catalog_.find_backend(backend.name) != nullptr;
  }

  bool admits(const Backend& backend, const std::string& fault) {
    if (fault.empty() || is_classic(backend)) return true;
    reply_.wrong.push_back({request_.benchmark(backend.name), fault});
    return false;
  }

  void time_operation(const Operation& operation, const std::string& size, bool on_device) {
    std::optional<Workload> load;
    std::deque<Audit> audits;
    std::vector<Contender> contenders;
    for (const Backend* backend : backends_) {
      const auto kernel = backend->kernels.find(operation.key());
      if (kernel == backend->kernels.end() || kernel->second.on_device != on_device) continue;
      Device* device = on_device ? &catalog_.device() : nullptr;
      if (!load && request_.shape.empty())
        load.emplace(operation, bytes_for(operation, size, on_device), device);
      if (!load) load.emplace(operation, request_.shape, device);
      const PreparedCall call = load->prepare(kernel->second);
      Audit audit = audit_of(*backend, request_);
      load->check(call, audit);
      if (!admits(*backend, audit.fault)) continue;
      Contender contender{request_.benchmark(backend->name), call.run};
      audits.push_back(std::move(audit));
      if (catalog_.find_backend(backend->name) == nullptr)
        watch_over(kernel->second, *load, audits.back(), contender);
      add_with_threads(*backend, contender, contenders);
    }
    if (!load) return;
    time_beside_ceilings(operation, *load, request_, contenders, timer_);
    for (const Audit& audit : audits) {
      if (!is_classic(*audit.backend)) add_remarks(audit, request_.benchmark(audit.backend->name), reply_);
    }
  }

  // A peer walks the tree itself. Any other backend gets our driver, if it has the kernels.
  std::function<double()> tree_on(std::size_t backend, const phylo::Problem& problem) const {
    if (auto own = peer_log_likelihood(request_.sources[backend].library, problem)) return own;
    const auto form = phylo::best_form(*backends_[backend]);
    if (!form) return {};
    return [driver = std::make_shared<phylo::TreeDriver>(catalog_, *backends_[backend], *form, problem)] {
      return driver->log_likelihood();
    };
  }

  // An item is one pattern at one taxon.
  void time_tree(const std::string& size) {
    const phylo::Problem problem =
        request_.problem.empty() ? simulated_problem(size) : from_message<phylo::Problem>(request_.problem);
    const auto taxa =
        static_cast<std::size_t>(std::ranges::count(problem.patterns, false, &phylo::Codes::empty));
    // The reference would take minutes at the large size, and the gate has judged these kernels.
    phylo::TreeDriver plain(catalog_, *catalog_.find_backend("scalar"),
                            {phylo::Basis::state, phylo::Counting::per_rate}, problem);
    const double wanted = plain.log_likelihood();
    const std::size_t items = taxa * problem.weights.size();
    std::vector<Contender> contenders;
    for (std::size_t i = 0; i < backends_.size(); ++i) {
      const std::function<double()> log_likelihood = tree_on(i, problem);
      if (!log_likelihood) continue;
      const double got = log_likelihood();
      // Loose enough for libraries that form P with exp, and so lose digits on short branches.
      const bool is_right = std::abs(got / wanted - 1) < 1e-9;
      if (admits(*backends_[i], is_right ? "" : fmt::format("lnL is {}, not {}", got, wanted)))
        contenders.push_back({request_.benchmark(backends_[i]->name), log_likelihood, items});
    }
    // The classes last as long as the topology, so finding them is timed apart.
    if (std::ranges::count(backends_, "simd", &Backend::group) > 0)
      contenders.push_back(
          {request_.benchmark("finding-repeats"), [&] { plain.classes_of(problem); }, items});
    timer_.time_together(contenders);
  }

  bool admits_plaquette(const Backend& backend, double got, double wanted) {
    const bool is_right = std::abs(got - wanted) <= stout::plaquette_budget;
    return admits(backend, is_right ? "" : fmt::format("the plaquette is {}, not {}", got, wanted));
  }

  // An item is a link. On the host each step starts from the same field, and copying that is part of its
  // time.
  void time_smearing(const std::string& size) {
    const stout::Field start = stout::generate_field(lattice_for(size), 1);
    stout::Field field = start;
    // The reference would take longer than the timing, so the plain staples and a judged exponential stand
    // in.
    const auto plain = stout::open_field_driver(catalog_, *catalog_.find_backend("scalar"),
                                                stout::exponential_key, field, {}, usable_cores());
    plain->step();
    const double wanted = plain->plaquette();
    std::vector<Contender> contenders;
    for (const Backend* backend : backends_) {
      const std::string kernel = stout::smearing_kernel_of(*backend);
      if (kernel.empty()) continue;
      if (kernel == stout::step_key && backend->kernels.at(kernel).on_device) {
        add_resident_smearing(*backend, start, wanted, contenders);
        continue;
      }
      field.links = start.links;
      const std::shared_ptr driver = stout::open_field_driver(catalog_, *backend, kernel, field, {}, 1);
      const auto step = [&, driver] {
        field.links = start.links;
        driver->step();
      };
      step();
      if (admits_plaquette(*backend, driver->plaquette(), wanted))
        add_with_threads(*backend, {request_.benchmark(backend->name), step, links_of(field)}, contenders);
    }
    timer_.time_together(contenders);
  }

  // On a device the field stays, and one step follows another.
  void add_resident_smearing(const Backend& backend, const stout::Field& start, double wanted,
                             std::vector<Contender>& contenders) {
    const auto field =
        std::make_shared<stout::Field>(request_.size == "l2" ? start : doubled_each_way(start));
    const std::shared_ptr driver =
        stout::open_field_driver(catalog_, backend, stout::step_key, *field, {}, 1);
    driver->step();
    if (!admits_plaquette(backend, driver->plaquette(), wanted)) return;
    Device* device = driver->device();
    contenders.push_back(
        {request_.benchmark(backend.name), [field, driver] { driver->step(); }, links_of(*field), 0, device});
    const std::string ceiling = request_.benchmark("ceiling-cuda");
    if (std::ranges::count(contenders, ceiling, &Contender::name) > 0) return;
    const std::size_t bytes = 2 * std::span(field->links).size_bytes();
    contenders.push_back({ceiling, copy_on_gpu(*device, bytes), links_of(*field), 0, device});
  }

  void add_with_threads(const Backend& backend, Contender contender,
                        std::vector<Contender>& contenders) const {
    contenders.push_back(contender);
    if (request_.threads == 1 || request_.size == "l2" || backend.group != "simd") return;
    contender.name = request_.benchmark(fmt::format("{}-{}threads", backend.name, request_.threads));
    contender.run = [run = contender.run, threads = request_.threads] {
      set_kernel_threads(threads);
      run();
      set_kernel_threads(1);
    };
    contenders.push_back(contender);
  }

  const Catalog& catalog_;
  const BenchRequest& request_;
  Timer timer_;
  std::vector<const Backend*> backends_;
  BenchReply reply_;
};

}  // namespace

void add_bench_task(Catalog& catalog) {
  catalog.tasks[bench_task] = [](const Catalog& own, const std::string& message) {
    try {
      return to_message(Suite(own, from_message<BenchRequest>(message)).run());
    } catch (const std::bad_alloc& error) {
      // Any other exception counts as a kernel's crash.
      throw InputError(message_of(error));
    }
  };
}

}  // namespace ulpgate
