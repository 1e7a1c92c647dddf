// `ulpgate verify`, which Python's `verify` runs too. It gives each sweep to engine/run/verify.cpp.
#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/cli/support/python_reference.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/files/call_folder.hpp>
#include <ulpgate/engine/formula/advice.hpp>
#include <ulpgate/engine/search/enumerate.hpp>
#include <ulpgate/engine/support/stop.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

class VerifyCommand {
 public:
  VerifyCommand(const Job& job, Catalog& catalog, Publisher& publisher)
      : job_(job),
        catalog_(catalog),
        publisher_(publisher),
        subjects_(job, catalog, Subjects::Kernels::bound),
        settings_(job.verify_options()) {
    subjects_.require_a_kernel();
    check_options();
    operations_ = subjects_.operations();
    if (!job.inputs.empty()) read_inputs();
    runners_ = subjects_.backends.open(catalog);
    check_required();
    if (!given_.empty() && !job.at.empty())
      throw InputError("--inputs has its own shapes, so --at cannot go with it");
    for (const NamedShape& shape : settings_.named_shapes) check_shape(shape, operations_);
    for (const Operation* operation : operations_) {
      for (const NamedShape& shape : listed_shapes(*operation)) check_shape(shape, {operation});
    }
    for (const Operation* operation : operations_) {
      if (job.exhaustive && is_offered(*operation, runners_)) require_exhaustible(*operation);
    }
    subjects_.check_configured_backends(operations_, runners_);
  }

  Run run() {
    if (!job_.against.empty()) {
      publisher_.baseline = judge_old_build();
      publisher_.baseline_name = job_.against;
    }
    Run run = judge(runners_, settings_, &publisher_.baseline);
    if (run.report.results.empty() && !publisher_.has_baseline()) {
      throw InputError(operations_[0]->formula.empty()
                           ? "none of the chosen backends has a kernel for the chosen operations; see `list`"
                           : "a formula needs a kernel to judge: give --plugin and --function, or list one "
                             "in ulpgate.toml");
    }
    std::erase_if(publisher_.baseline.results, [&](const Result& result) { return !was_asked_for(result); });
    return run;
  }

 private:
  static bool is_offered(const Operation& operation, const Runners& runners) {
    return std::ranges::any_of(runners, [&](const auto& runner) { return runner->offers(operation); });
  }

  void check_options() const {
    const bool has_old_build = !job_.against.empty();
    if (job_.exhaustive && !job_.inputs.empty())
      throw InputError("--exhaustive makes its own inputs, so --inputs cannot go with it");
    if (settings_.shards > 1 && (!job_.baseline.empty() || has_old_build))
      throw InputError("one shard cannot be compared with a baseline; give --baseline to `merge`");
    const std::vector<BackendSource>& plugins = subjects_.backends.plugins;
    const bool has_one_library =
        job_.plugins.size() == 1 ||
        (job_.plugins.empty() && !plugins.empty() &&
         std::ranges::count(plugins, plugins[0].library, &BackendSource::library) == std::ssize(plugins));
    if (has_old_build && (!has_one_library || !job_.backends.empty() || !job_.baseline.empty()))
      throw InputError(
          "--against needs exactly one plug-in, from --plugin or ulpgate.toml, and neither --backend nor "
          "--baseline");
  }

  std::vector<NamedShape> listed_shapes(const Operation& operation) const {
    const auto listed = subjects_.named_shapes.find(operation.key());
    return listed != subjects_.named_shapes.end() ? listed->second : std::vector<NamedShape>();
  }

  void check_shape(const NamedShape& shape, const std::vector<const Operation*>& operations) const {
    std::set<std::string> known;
    bool is_used = false;
    for (const Operation* operation : operations) {
      if (!is_offered(*operation, runners_)) continue;
      for (const SizeSpec& size : operation->sizes) known.insert(size.name);
      if (!has_sizes(*operation, shape)) continue;
      sizes_at(*operation, shape);
      is_used = true;
    }
    if (!is_used && !known.empty())
      throw InputError(fmt::format("a named shape has the sizes {}, and there are {}",
                                   fmt::join(mapped(shape, &NamedNumber::name), ", "),
                                   fmt::join(known, ", ")));
  }

  void read_inputs() {
    if (subjects_.filters.size() != 1) throw InputError("--inputs needs exactly one operation");
    operations_ = subjects_.one_operation();
    given_ = read_user_inputs(operations_, job_.inputs);
    if (std::ranges::all_of(given_, &std::vector<Call>::empty))
      throw InputError(job_.inputs, "holds no item to judge");
  }

  void check_required() const {
    std::vector<std::string> known;
    for (const Backend& backend : catalog_.backends) known.push_back(backend.name);
    for (const auto& runner : runners_) known.push_back(runner->name());
    for (const Operation& operation : catalog_.operations)
      known.insert(known.end(), {operation.name, operation.family(), operation.key()});
    for (const std::string& word : job_.required) {
      if (std::ranges::count(known, word) > 0) continue;
      throw InputError(
          fmt::format("--require: no backend or operation is named '{}'{}", word, suggest(word, known)));
    }
  }

  bool was_asked_for(const Result& result) const {
    const Backend* backend = catalog_.find_backend(result.backend);
    const bool backend_asked = job_.backends.empty() ||
                               std::ranges::count(runners_, result.backend, &Runner::name) > 0 ||
                               (backend != nullptr && std::ranges::count(job_.backends, backend->group) > 0);
    return backend_asked && job_.has_format(result.number_format) &&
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

  // Each build is tried on the cut-offs of both.
  Report judge_old_build() const {
    const Runners old = open_runners(catalog_, {}, subjects_.old_plugins, subjects_.backends.workers);
    VerifyOptions settings = settings_;
    settings.mode = Mode::discover;
    const Report discovered = judge(runners_, settings, nullptr).report;
    settings.mode = Mode::full;
    settings.explains = false;
    return judge(old, settings, &discovered).report;
  }

  std::vector<NamedShape> shapes_for(const Operation& operation) const {
    std::vector<NamedShape> shapes = listed_shapes(operation);
    std::ranges::copy(settings_.named_shapes, std::back_inserter(shapes));
    return shapes;
  }

  Run judge(const Runners& runners, VerifyOptions settings, const Report* earlier) const {
    Run run = publisher_.start_run(subjects_.configuration);
    Report& report = run.report;
    std::tie(report.seed, report.effort, report.shard, report.shards, report.required) =
        std::tie(settings_.seed, settings_.effort, settings_.shard, settings_.shards, job_.required);
    // An operation that the user named must not drop out unseen, as it would if no backend had it.
    for (const std::string& filter : subjects_.filters) {
      if (subjects_.filters.size() > 1 && std::ranges::count(job_.required, filter) == 0)
        report.required.push_back(filter);
    }
    Progress progress;
    settings.earlier = earlier;
    for (std::size_t i = 0; i < operations_.size(); ++i) {
      const Operation& operation = *operations_[i];
      settings.named_shapes = shapes_for(operation);
      settings.progress = [&](double done) {
        progress.show(operation.key(),
                      (static_cast<double>(i) + done) / static_cast<double>(operations_.size()));
      };
      if (!operation.formula.empty() && given_.empty() && !is_offered(operation, runners)) continue;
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
    note_backends(report, runners, subjects_.config);
    note_declined_shapes(runners, report);
    subjects_.backends.require_named(catalog_, report);
    conclude(run);
    subjects_.add_notes(operations_, report);
    if (settings.mode != Mode::full || !settings.explains) return run;
    for (const Operation* operation : operations_) {
      settings.named_shapes = shapes_for(*operation);
      advise_on_arithmetic(*operation, runners, settings, report);
    }
    return run;
  }

  const Job& job_;
  const Catalog& catalog_;
  Publisher& publisher_;
  const Subjects subjects_;
  const VerifyOptions settings_;
  std::vector<const Operation*> operations_;
  /// For each operation, the calls that --inputs holds.
  std::vector<std::vector<Call>> given_;
  Runners runners_;
};

int run_verify(const Job& job, Context& context) {
  if (job.time_limit) check_seconds("--time-limit", *job.time_limit);
  stop_after(job.time_limit.value_or(HUGE_VAL));
  stop_on_interrupt();
  Publisher publisher(job);
  Run run = VerifyCommand(job, context.catalog, publisher).run();
  return publisher.finish(run, context);
}

}  // namespace

Command verify_command() {
  using enum Job::Part;
  const auto job = std::make_shared<Job>();
  return {"verify", "Judge kernels on the sweep",
          "verify --formula 'y = x / (1 + exp(-x))' --plugin ./mine.so --function 'float silu(float x)'",
          joined({{{"operations", &job->operations, "",
                    "Operations or families, as in math, nn.softmax or stout.exp/f32 (default: the kernels "
                    "in ulpgate.toml, or else all of ours)"}},
                  job->options(
                      {formula, kernel, sweep, effort, seed, backends, config, threads, baseline, output})}),
          [job](Context& context) { return run_verify(*job, context); }};
}

}  // namespace ulpgate
