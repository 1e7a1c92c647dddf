// One driver calls a backend's own step. The other sums the staples itself, and calls its exponential.
#include <ulpgate/properties/stout/field_driver.hpp>

#include <fmt/format.h>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/execute/worker/kernel_watch.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/fixtures/common/staples.hpp>
#include <ulpgate/properties/stout/step.hpp>
#include <ulpgate/readers/gauge/gauge_file.hpp>

namespace ulpgate::stout {
namespace {

class ExponentialDriver final : public FieldDriver {
 public:
  ExponentialDriver(const Catalog& catalog, const Backend& backend, Field& field, const Smearing& smearing,
                    std::size_t threads)
      : exponential_(backend.kernels.at(exponential_key)),
        workspace_(catalog, backend.contract, exponential_),
        field_(field),
        smearing_(smearing),
        threads_(threads),
        links_(field.lattice.slice_sites() * smearing.smeared_directions()),
        matrices_(links_ * link_size),
        q_(workspace_.allocate<double>(links_, link_size)),
        u_(workspace_.allocate<double>(links_, link_size)) {}

  void step() override {
    update_by_slices(field_, [&](std::size_t first_site, std::span<double> slice) {
      for_each_link([&](std::size_t site, std::size_t mu, double* q) {
        compute_generator(field_, smearing_, first_site + site, mu, q);
      });
      workspace_.copy(q_, matrices_.data(), std::span(matrices_).size_bytes());
      workspace_.call(exponential_, {links_}, std::array<const void*, 2>{q_, u_});
      workspace_.copy(matrices_.data(), u_, std::span(matrices_).size_bytes());
      for_each_link([&](std::size_t site, std::size_t mu, const double* u) {
        multiply_link(u, &slice[(site * directions + mu) * link_size]);
      });
    });
  }

  double plaquette() override { return mean_plaquette(field_); }

 private:
  void for_each_link(const std::function<void(std::size_t site, std::size_t mu, double* matrix)>& work) {
    constexpr std::size_t block = 2048;
    const std::size_t per_site = smearing_.smeared_directions();
    parallel_for(blocks_for(links_, block), threads_, [&](std::size_t index, std::size_t) {
      for (std::size_t link = index * block; link < std::min(links_, (index + 1) * block); ++link) {
        work(link / per_site, link % per_site, &matrices_[link * link_size]);
      }
    });
  }

  const Kernel& exponential_;
  Workspace workspace_;
  Field& field_;
  Smearing smearing_;
  std::size_t threads_;
  /// The smeared links of one time slice.
  std::size_t links_;
  std::vector<double> matrices_;
  double* q_;
  double* u_;
};

class StepDriver final : public FieldDriver {
 public:
  StepDriver(const Catalog& catalog, const Backend& backend, Field& field, const Smearing& smearing)
      : kernel_(backend.kernels.at(step_key)),
        workspace_(catalog, backend.contract, kernel_),
        sites_(field.lattice.sites()),
        rho_(smearing.rho),
        integers_{smearing.spatial ? 1 : 0} {
    for (std::size_t d = 1; d < directions; ++d)
      integers_[d] = static_cast<std::int32_t>(field.lattice.extents[d - 1]);
    add_number(rho_);
    for (const std::int32_t& number : integers_) add_number(number);
    // A large field has no room for a copy that nobody needs.
    const bool works_in_place = !kernel_.on_device && backend.contract.alignment <= sizeof(double);
    double* links =
        works_in_place ? field.links.data() : workspace_.upload(std::span<const double>(field.links));
    host_inputs_.push_back(field.links.data());
    arrays_.insert(arrays_.end(), {links, workspace_.allocate<double>(1), links});
    // A plug-in's prepared form need not carry its field on from one run to the next.
    const bool keeps_its_field = catalog.find_backend(backend.name) == &backend && kernel_.prepare;
    call_ = keeps_its_field ? kernel_.prepare(arguments())
                            : PreparedCall{[this] { return kernel_.call(arguments()); }, [] { return 0; }};
  }

  void step() override { run(call_.run); }

  double plaquette() override {
    run(call_.fetch);
    double mean = 0;
    workspace_.copy(&mean, arguments().get<double>(StepArrays::plaquette), sizeof mean);
    return mean;
  }

  Device* device() const override { return workspace_.device(); }

 private:
  template <class T>
  void add_number(const T& number) {
    host_inputs_.push_back(&number);
    arrays_.push_back(workspace_.upload(std::span(&number, 1)));
  }

  Arguments arguments() const {
    return {.sizes = {&sites_, 1},
            .arrays = arrays_.data(),
            .stream = workspace_.stream(),
            .host_inputs = host_inputs_.data()};
  }

  static void run(const std::function<int()>& part) {
    const KernelWatch watch;
    if (const int status = part(); status != 0) throw std::runtime_error(fmt::format("returned {}", status));
  }

  const Kernel& kernel_;
  Workspace workspace_;
  std::size_t sites_;
  double rho_;
  /// Whether the step is spatial, and the first three extents.
  std::array<std::int32_t, directions> integers_;
  std::vector<const void*> host_inputs_;
  std::vector<void*> arrays_;
  PreparedCall call_;
};

}  // namespace

std::string smearing_kernel_of(const Backend& backend) {
  for (const char* key : {step_key, exponential_key}) {
    if (backend.kernels.contains(key)) return key;
  }
  return "";
}

std::unique_ptr<FieldDriver> open_field_driver(const Catalog& catalog, const Backend& backend,
                                               const std::string& kernel, Field& field,
                                               const Smearing& smearing, std::size_t threads) {
  if (kernel == step_key) return std::make_unique<StepDriver>(catalog, backend, field, smearing);
  return std::make_unique<ExponentialDriver>(catalog, backend, field, smearing, threads);
}

}  // namespace ulpgate::stout
