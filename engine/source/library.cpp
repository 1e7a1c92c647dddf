// Scalar code often keeps its scratch in static variables, so threads must not share a copy of it.
#include <ulpgate/engine/source/library.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/source/containment.hpp>
#include <ulpgate/engine/source/rewrite.hpp>
#include <ulpgate/reference/scalar/sketch.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate::source {

Instance::Instance(const std::string& library, const std::string& name) {
  // The loader knows a library by its path, so the file stays open and its number is never used again.
  const int file = memfd_create("reference", MFD_CLOEXEC);
  if (file < 0 || write(file, library.data(), library.size()) != std::ssize(library))
    throw std::system_error(errno, std::generic_category(), "cannot load the reference");
  void* handle = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError(name, fmt::format("its build cannot be loaded: {}", dlerror()));
  reinterpret_cast<void (*)(scalar::Entry*)>(dlsym(handle, "ulpgate_entry"))(&entry);
  scalar::Sketch sketch;
  sketch.start(std::numeric_limits<std::uint32_t>::max());
  std::string fault = contain(sketch, entry.initialize);
  if (sketch.is_exhausted()) fault = "did not end";
  if (!fault.empty())
    throw InputError(fmt::format("the reference {} {} in setting up its static variables", name, fault));
}

std::span<scalar::Real> Instance::room_for(std::size_t argument, std::size_t count, std::size_t row,
                                           bool is_null) {
  arenas_.resize(std::max(arenas_.size(), argument + 1));
  slots_.resize(arenas_.size());
  Arena& arena = arenas_[argument];
  const std::size_t bytes = count * sizeof(scalar::Real);
  if (arena.size() > 4 * bytes) arena.trim();
  arena.reserve(bytes + 1);
  slots_[argument] = {
      is_null ? nullptr : reinterpret_cast<scalar::Real*>(arena.address(arena.size() - bytes)), count, row};
  return {slots_[argument].data, count};
}

std::string Instance::contain(scalar::Metered& machine, const std::function<void()>& work) const {
  *entry.machine = &machine;
  machine.stop = leave_containment;
  return run_contained(work, machine.steps);
}

std::string Instance::call(scalar::Metered& machine, bool& has_returned) {
  std::optional<scalar::Returned> returned;
  std::string fault = contain(machine, [&] { returned = entry.call(slots_.data()); });
  has_returned = returned == scalar::Returned::normally;
  if (returned == scalar::Returned::by_exception) return "threw an exception";
  return returned == scalar::Returned::with_another_length
             ? "gave a vector whose length is not the declared one"
             : fault;
}

std::shared_ptr<Library> Library::of(const Request& request) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<Library>> loaded;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Library>& library = loaded[fmt::format(
      "{}\n{}\n{}", (request.folder / request.file).string(), request.function, request.cflags)];
  if (!library) library = std::make_shared<Library>(request);
  return library;
}

Library::Library(const Request& request) : name(request.file.filename().string() + ":" + request.function) {
  Build built = build(request);
  bytes_ = std::move(built.library);
  digest = built.digest;
  parameter_names = built.parameters;
  const std::shared_ptr<Instance> instance = borrow();
  const scalar::Entry& entry = instance->entry;
  parameters.assign(entry.parameters, entry.parameters + parameter_names.size() + 1);
  // In the order of the source. A function that is inlined has one token at several sites.
  std::map<std::pair<long, bool>, std::vector<long>> sites_by_token;
  for (const long* row = entry.comparisons; row[0] != 0; row += 3)
    sites_by_token[{row[1], row[2] != 0}].push_back(row[0] - reinterpret_cast<long>(entry.machine));
  for (const auto& [source, sites] : sites_by_token) {
    const auto [token, rounds] = source;
    for (const long site : sites) branch_by_site_[site] = branches.size();
    const std::string text = printable(comparison_at(built.tokens, token));
    branches.push_back({printable(built.tokens[token].place), rounds ? "odd(" + text + ")" : text});
  }
}

std::shared_ptr<Instance> Library::borrow() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Instance>(bytes_, name));
  Instance* instance = idle_.back().release();
  idle_.pop_back();
  return {instance, [this](Instance* used) {
            const std::scoped_lock again(mutex_);
            idle_.emplace_back(used);
          }};
}

std::optional<std::size_t> Library::branch_at(long site) const {
  const auto found = branch_by_site_.find(site);
  return found == branch_by_site_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace ulpgate::source
