// Writes and reads an export's manifest, and judges the outputs that were saved beside its inputs.
#include <ulpgate/engine/run/exchange.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/call_folder.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/files/describe.hpp>
#include <ulpgate/engine/files/npy.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/judge/tally.hpp>
#include <ulpgate/engine/support/blame.hpp>
#include <ulpgate/engine/support/memory_quota.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

// The reference keeps some 40 bytes for each while `check` judges a call.
constexpr double most_joined_values = 0x1p22;

struct ManifestArray {
  std::string name;
  std::string type;
  std::vector<std::size_t> shape;
  bool per_item = true;
  /// Every axis as text, if any beside that of the items depends on a size. `shape` is then empty.
  std::vector<std::string> axes;
  ULPGATE_FIELDS(name, type, shape, per_item, axes)
};

struct ManifestCall {
  std::string folder;
  std::size_t n = 0;
  /// One for each input.
  std::vector<std::string> digests;
  /// Indices into the sweep's regions.
  std::vector<std::uint32_t> regions;
  std::vector<std::uint32_t> shared_region;
  std::vector<std::uint32_t> excluded;
  /// The cut-off that pairs of its items straddle, if any.
  std::vector<std::size_t> straddles;
  /// The sizes that follow `n`.
  std::vector<std::size_t> other_sizes;
  ULPGATE_FIELDS(folder, n, other_sizes, digests, regions, shared_region, excluded, straddles)
};

struct ManifestSweep {
  Format number_format = Format::f64;
  std::vector<ManifestArray> inputs, outputs;
  std::vector<std::string> regions;
  std::vector<ManifestCall> calls;
  std::vector<std::string> sizes;
  ULPGATE_FIELDS(number_format, sizes, inputs, outputs, regions, calls)
};

struct Manifest {
  int format = record_format;
  std::string operation;
  std::uint64_t seed = 1;
  Effort effort = Effort::standard;
  std::vector<ManifestSweep> sweeps;
  ULPGATE_FIELDS(format, operation, seed, effort, sweeps)
};

std::string digest(const std::vector<double>& values) {
  std::uint64_t hash = 0;
  // A narrow type does not keep a NaN's bits.
  for (const double value : values)
    hash = mix(hash, std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value));
  return fmt::format("{:016x}", hash);
}

// A map without shared arrays needs no separate calls, which spares the user hundreds of files. Its items are
// joined until a call is as large as memory allows.
void for_each_exported_batch(const Sweep& sweep, const std::function<void(const Batch&)>& visit) {
  const Operation& operation = sweep.operation();
  const bool joinable = operation.has_item_results() && !sweep.first_region(Scope::call) &&
                        operation.sizes.size() == 1 && sizes_are_valid(operation, {1}) &&
                        operation.sizes[0].most == SizeSpec::unlimited;
  std::vector<std::size_t> straddles;
  Batch joined;
  const auto flush = [&] {
    if (joined.call.count() > 0) visit(joined);
    joined = {.call = blank_call(operation, 0)};
  };
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    const Batch batch = sweep.batch(i);
    if (batch.call.large) continue;
    if (!joinable) {
      // A call that only repeats few items at yet another length says little in files, and takes much room.
      const bool is_filler =
          batch.handling.brief && operation.has_item_results() && operation.sizes.size() == 1;
      if (batch.call.count() > 0 && !batch.is_void && !is_filler) visit(batch);
    } else if (batch.straddled) {
      straddles.push_back(i);
    } else {
      if (i == 0 || values_in(operation, joined.call.sizes) > most_joined_values) flush();
      append_items(operation, repeat_items(operation, batch.call, batch.regions.size()), joined.call);
      std::ranges::copy(batch.regions, std::back_inserter(joined.regions));
      std::ranges::copy(batch.excluded, std::back_inserter(joined.excluded));
    }
  }
  if (joinable) flush();
  for (const std::size_t i : straddles) {
    if (const Batch batch = sweep.batch(i); batch.call.count() > 0) visit(batch);
  }
}

ManifestSweep export_sweep(const Sweep& sweep, const fs::path& top) {
  const Operation& operation = sweep.operation();
  ManifestSweep entry{operation.format};
  for (const SizeSpec& size : operation.sizes) entry.sizes.push_back(size.name);
  for (const ArraySpec& array : operation.arrays) {
    ManifestArray stored{.name = array.name, .type = numpy_type(array.element), .per_item = array.has_items};
    if (array.is_sized()) stored.axes = axes_of(operation, array);
    for (const Extent& axis : array.is_sized() ? std::span<const Extent>() : array.item_axes())
      stored.shape.push_back(axis.of({}));
    (array.role == Role::input ? entry.inputs : entry.outputs).push_back(std::move(stored));
  }
  for (const Region& region : sweep.regions()) entry.regions.push_back(region.name);
  for_each_exported_batch(sweep, [&](const Batch& batch) {
    ManifestCall call{.folder = fmt::format("{}/{:05}", name_of(operation.format), entry.calls.size()),
                      .n = batch.call.count(),
                      .regions = batch.regions,
                      .excluded = batch.excluded,
                      .other_sizes = {batch.call.sizes.begin() + 1, batch.call.sizes.end()}};
    if (batch.shared_region) call.shared_region = {*batch.shared_region};
    if (batch.straddled) call.straddles = {*batch.straddled};
    const Call whole = written_out(operation, batch.call);
    for (const ArrayId id : operation.arrays_of(Role::input)) call.digests.push_back(digest(whole[id]));
    write_inputs(operation, whole, top / call.folder);
    entry.calls.push_back(std::move(call));
  });
  return entry;
}

Sizes sizes_of(const Operation& operation, const ManifestCall& call, const fs::path& top) {
  if (call.other_sizes.size() + 1 != operation.sizes.size())
    throw InputError(top / "manifest.json",
                     "the sizes of " + call.folder + " are not those of " + operation.name);
  Sizes sizes = call.other_sizes;
  sizes.insert(sizes.begin(), call.n);
  return sizes;
}

Batch read_batch(const Sweep& sweep, const ManifestSweep& entry, const ManifestCall& call,
                 const fs::path& top) {
  const Operation& operation = sweep.operation();
  Batch batch{read_arrays(operation, Role::input, top / call.folder, sizes_of(operation, call, top))};
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const auto index = static_cast<std::size_t>(id);
    if (index < call.digests.size() && digest(batch.call[id]) == call.digests[index]) continue;
    throw InputError(file_of(top / call.folder, operation[id]),
                     "this input has changed since it was exported");
  }
  const auto region_of = [&](std::uint32_t index) {
    const auto region = index < entry.regions.size() ? sweep.find_region(entry.regions[index]) : std::nullopt;
    if (!region)
      throw InputError(top / "manifest.json", "names a region that " + operation.name + " does not have");
    return *region;
  };
  std::ranges::transform(call.regions, std::back_inserter(batch.regions), region_of);
  std::ranges::transform(call.excluded, std::back_inserter(batch.excluded), region_of);
  if (!call.shared_region.empty()) batch.shared_region = region_of(call.shared_region[0]);
  if (!call.straddles.empty() && call.straddles[0] < operation.cutoffs.size())
    batch.straddled = call.straddles[0];
  if (batch.regions.empty() != (call.n == 0) || batch.regions.size() > operation.views(batch.call.sizes)) {
    throw InputError(top / "manifest.json", "the regions of " + call.folder + " do not fit its items");
  }
  return batch;
}

// The kernel is not here to try smaller inputs on, but a map's failing item stands alone.
void attach_cases(const Sweep& sweep, std::size_t index, const Batch& batch, const Trial& trial,
                  Result& result) {
  const Operation& operation = sweep.operation();
  for (Finding& finding : result.findings) {
    const auto fault = std::ranges::find_if(trial.faults(), [&](const Fault& one) {
      return one.kind == finding.kind && one.error == finding.error &&
             (!one.result || !operation.has_item_results() ||
              sweep.regions()[batch.region_of(*one.result)].name == finding.origin);
    });
    if (finding.call != index || fault == trial.faults().end()) continue;
    attach_case(operation, result.backend,
                fault->result ? call_of_result(operation, batch.call, *fault->result) : batch.call, finding);
  }
}

Result check_sweep(const Sweep& sweep, const ManifestSweep& entry, const fs::path& top,
                   const std::string& name, std::size_t threads, Fingerprints& fingerprints) {
  const Operation& operation = sweep.operation();
  const auto has_outputs = [&](const ManifestCall& call) {
    return fs::exists(file_of(top / call.folder, operation.arrays.back())) ||
           fs::exists(file_of(top / call.folder, operation[operation.measured_outputs()[0]]));
  };
  if (std::ranges::none_of(entry.calls, has_outputs)) {
    return {operation.name, operation.format, name, Status::not_run,
            fmt::format("no {}.npy is saved in the folders under {}", operation.arrays.back().name,
                        name_of(operation.format))};
  }
  Result result = blank_result(sweep, name, {});
  // Regions that a later sweep added cannot have been exported.
  for (RegionResult& region : result.regions) {
    if (std::ranges::count(entry.regions, region.name) == 0) region.coverage = Coverage::optional;
  }
  std::uint64_t inputs = 0;
  for (const ManifestCall& call : entry.calls) {
    for (const std::string& one : call.digests) inputs = mix(inputs, one);
  }
  result.plan = fmt::format("{:016x}", inputs);
  std::mutex mutex;
  share_idle_heap(threads);
  MemoryQuota memory(most_call_memory);
  const Contract contract;
  parallel_for(entry.calls.size(), threads, [&](std::size_t index, std::size_t) {
    const ManifestCall& call = entry.calls[index];
    const MemoryQuota::Hold hold(memory,
                                 memory_for(operation, sizes_of(operation, call, top), call.regions.size()));
    const Batch batch = read_batch(sweep, entry, call, top);
    Outcome outcome{{read_arrays(operation, Role::output, top / call.folder, batch.call.sizes)}};
    Oracle oracle(operation, batch.call);
    oracle.confirm_sample(index);
    const Trial trial(operation, batch.call, oracle, contract, std::move(outcome), Trial::Failures::confirmed,
                      name);
    const std::scoped_lock lock(mutex);
    tally_exclusions(batch, result);
    tally(sweep, index, batch, profile_bins(operation, batch), trial, result);
    attach_cases(sweep, index, batch, trial, result);
    add_fingerprints(sweep, batch, fingerprints);
  });
  if (!result.worst_confirmed)
    confirm_worst_case(operation, read_batch(sweep, entry, entry.calls[result.worst_call], top), result);
  add_pool_findings(result);
  return result;
}

}  // namespace

std::size_t export_sweeps(const std::vector<const Operation*>& formats, const VerifyOptions& options,
                          const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(folder,
                     "is not empty, and old outputs would be judged against new inputs; choose a new folder");
  }
  Manifest manifest{.operation = formats[0]->name, .seed = options.seed, .effort = options.effort};
  std::size_t calls = 0;
  for (const Operation* operation : formats) {
    blaming_declaration(operation->key(), [&] {
      manifest.sweeps.push_back(export_sweep(Sweep(*operation, options.seed, options.effort), folder));
    });
    calls += manifest.sweeps.back().calls.size();
  }
  write_file(folder / "manifest.json", to_text(encode(manifest), -1));
  return calls;
}

void check_outputs(const std::vector<const Operation*>& formats, const fs::path& folder,
                   const std::string& name, std::size_t threads, Run& run) {
  const fs::path path = folder / "manifest.json";
  const auto manifest = decode<Manifest>(read_record(path, "sweeps", "a manifest of ulpgate export"), path);
  if (manifest.operation != formats[0]->name) {
    throw InputError(path, fmt::format("was exported for {}, not {}", manifest.operation, formats[0]->name));
  }
  run.report.seed = manifest.seed;
  run.report.effort = manifest.effort;
  for (const Operation* operation : formats) {
    const auto entry = std::ranges::find(manifest.sweeps, operation->format, &ManifestSweep::number_format);
    if (entry == manifest.sweeps.end()) continue;
    const Sweep sweep(*operation, manifest.seed, Effort::quick);
    blaming_declaration(operation->key(), [&] {
      run.report.results.push_back(
          check_sweep(sweep, *entry, folder, name, threads, run.fingerprints[operation->key()]));
    });
  }
}

}  // namespace ulpgate
