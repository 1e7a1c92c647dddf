#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/call_folder.hpp>
#include <ulpgate/engine/search/enumerate.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

class Verify {
 public:
  std::vector<Option> options() {
    return joined({{{"operations", &subjects_.filters, "",
                     "Operations or families, as in math, nn.softmax or stout.exp/f32 (default: the kernels "
                     "in ulpgate.toml, or else all of ours)"}},
                   subjects_.kernel_options(),
                   {{"--exhaustive", &exhaustive_, "",
                     "Also try every input of an elementwise formula with at most 32 bits of them"},
                    {"--require", &required_, "A,B",
                     "Backends or operations that must run, or the result is inconclusive"},
                    {"--inputs", &inputs_, "DIR", "Judge on these .npy inputs instead of the sweep"},
                    {"--against", &subjects_.old_library, "OLD_LIB",
                     "Fail only on what got worse since this build of the plug-in"},
                    {"--shard", &shard_, "I/N", "Run part I of N, counted from 1, for `merge`"}},
                   sweep_.options(),
                   backends_.options(),
                   config_.options(),
                   threads_.options(),
                   publisher_.baseline_options(),
                   publisher_.options()});
  }

  int run(Context& context) {
    publisher_.begin();
    Catalog& catalog = context.catalog;
    const Configuration configuration = subjects_.prepare(catalog, config_, &backends_);
    subjects_.require_a_kernel(backends_, config_);
    settings_ = sweep_.verify_options(threads_.count());
    settings_.exhaustive = exhaustive_;
    if (exhaustive_ && !inputs_.empty())
      throw InputError("--exhaustive makes its own inputs, so --inputs cannot go with it");
    read_shard();
    operations_ = subjects_.operations(catalog);
    if (!inputs_.empty()) read_inputs(catalog);
    const Runners runners = backends_.open(catalog);
    check_required(catalog, runners);
    for (const Operation* operation : operations_) {
      const auto offers_it = [&](const auto& runner) { return runner->offers(*operation); };
      if (exhaustive_ && std::ranges::any_of(runners, offers_it)) require_exhaustible(*operation);
    }
    config_.check_waived_backends(configuration, catalog, operations_, runners);

    if (!subjects_.old_library.empty()) {
      if (backends_.plugins.size() != 1 || !backends_.backends.empty() || publisher_.has_baseline()) {
        throw InputError("--against needs exactly one --plugin, and neither --backend nor --baseline");
      }
      const Runners old = open_runners(catalog, {}, subjects_.old_sources, backends_.worker_options());
      // Each build is tried on the cut-offs of both.
      settings_.mode = Mode::discover;
      const Report discovered = judge(catalog, runners, configuration, nullptr).report;
      settings_.mode = Mode::full;
      settings_.explains = false;
      publisher_.set_baseline(judge(catalog, old, configuration, &discovered).report, subjects_.old_library);
      settings_.explains = true;
    }
    Run run = judge(catalog, runners, configuration, &publisher_.baseline());
    if (run.report.results.empty() && !publisher_.has_baseline()) {
      throw InputError(operations_[0]->formula.empty()
                           ? "none of the chosen backends has a kernel for the chosen operations; see `list`"
                           : "a formula needs a kernel to judge: give --plugin and --function, or list one "
                             "in ulpgate.toml");
    }
    publisher_.narrow_baseline([&](const Result& result) { return was_asked_for(catalog, runners, result); });
    return publisher_.finish(run, context);
  }

 private:
  void read_shard() {
    char rest = 0;
    if (shard_.empty()) return;
    if (std::sscanf(shard_.c_str(), "%6d/%6d%c", &settings_.shard, &settings_.shards, &rest) != 2 ||
        settings_.shard < 1 || settings_.shard > settings_.shards) {
      throw InputError("--shard needs I/N with I from 1 to N, and got '" + shard_ + "'");
    }
    if (settings_.shards > 1 && (publisher_.has_baseline() || !subjects_.old_library.empty())) {
      throw InputError("one shard cannot be compared with a baseline; give --baseline to `merge`");
    }
  }

  void read_inputs(const Catalog& catalog) {
    if (subjects_.filters.size() != 1) throw InputError("--inputs needs exactly one operation");
    operations_ = subjects_.one_operation(catalog);
    given_ = read_user_inputs(operations_, inputs_);
    if (std::ranges::all_of(given_, &std::vector<Call>::empty))
      throw InputError(inputs_, "holds no item to judge");
  }

  void check_required(const Catalog& catalog, const Runners& runners) const {
    std::vector<std::string> known;
    for (const Backend& backend : catalog.backends) known.push_back(backend.name);
    for (const auto& runner : runners) known.push_back(runner->name());
    for (const Operation& operation : catalog.operations)
      known.insert(known.end(), {operation.name, operation.family(), operation.key()});
    for (const std::string& word : required_) {
      if (std::ranges::count(known, word) > 0) continue;
      throw InputError(
          fmt::format("--require: no backend or operation is named '{}'{}", word, suggest(word, known)));
    }
  }

  bool was_asked_for(const Catalog& catalog, const Runners& runners, const Result& result) const {
    const Backend* backend = catalog.find_backend(result.backend);
    const bool backend_asked =
        backends_.backends.empty() || std::ranges::count(runners, result.backend, &Runner::name) > 0 ||
        (backend != nullptr && std::ranges::count(backends_.backends, backend->group) > 0);
    return backend_asked && subjects_.is_in_format(result.number_format) &&
           (subjects_.filters.empty() ||
            std::ranges::any_of(subjects_.filters,
                                [&](const std::string& filter) { return is_named_by(result, filter); }));
  }

  // Inputs that all have types of their own are given to every format, and any one of those will do.
  bool needs_its_format(std::size_t index) const {
    const Operation& own = *operations_[index];
    return std::ranges::none_of(operations_, [&](const Operation* other) {
      return other != &own && std::ranges::all_of(own.arrays_of(Role::input), [&](ArrayId id) {
               return (*other)[id].element == own[id].element;
             });
    });
  }

  Run judge(const Catalog& catalog, const Runners& runners, const Configuration& configuration,
            const Report* earlier) const {
    Run run = publisher_.start_run(configuration);
    Report& report = run.report;
    std::tie(report.seed, report.effort, report.shard, report.shards, report.required) =
        std::tie(settings_.seed, settings_.effort, settings_.shard, settings_.shards, required_);
    // An operation that the user named must not drop out unseen, as it would if no backend had it.
    for (const std::string& filter : subjects_.filters) {
      if (subjects_.filters.size() > 1 && std::ranges::count(required_, filter) == 0)
        report.required.push_back(filter);
    }
    Progress progress;
    VerifyOptions settings = settings_;
    settings.earlier = earlier;
    for (std::size_t i = 0; i < operations_.size(); ++i) {
      const Operation& operation = *operations_[i];
      settings.progress = [&](double done) {
        progress.show(operation.key(),
                      (static_cast<double>(i) + done) / static_cast<double>(operations_.size()));
      };
      const auto offers_it = [&](const auto& runner) { return runner->offers(operation); };
      if (!operation.formula.empty() && given_.empty() && std::ranges::none_of(runners, offers_it)) continue;
      if (given_.empty()) {
        verify(Sweep(operation, settings.seed, settings.effort), runners, settings, run);
      } else if (!given_[i].empty()) {
        const std::size_t results_before = report.results.size();
        verify(Sweep(operation, given_[i]), runners, settings, run);
        // Nor may the user's inputs in a format that no backend has.
        if (report.results.size() == results_before)
          report.required.push_back(needs_its_format(i) ? operation.key() : operation.name);
      }
    }
    Publisher::note_backends(report, runners, config_);
    backends_.require_named(catalog, report);
    conclude(run);
    subjects_.add_notes(operations_, report);
    return run;
  }

  Subjects subjects_;
  std::vector<std::string> required_;
  std::string inputs_;
  std::string shard_;
  bool exhaustive_ = false;
  SweepOptions sweep_;
  BackendOptions backends_;
  ConfigOption config_;
  ThreadOption threads_;
  Publisher publisher_;

  VerifyOptions settings_;
  std::vector<const Operation*> operations_;
  std::vector<std::vector<Call>> given_;
};

}  // namespace

Command verify_command() {
  return make_command<Verify>(
      "verify", "Judge kernels on the sweep",
      "verify --formula 'y = x / (1 + exp(-x))' --plugin ./mine.so --function 'float silu(float x)'");
}

}  // namespace ulpgate
