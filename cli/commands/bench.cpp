// `ulpgate bench`: chooses what to time, has workers time it in rounds, and writes bench.json.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <set>

#include <ulpgate/bench/suite.hpp>
#include <ulpgate/bench/timings.hpp>
#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/cli/support/problem_options.hpp>
#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/execute/runner_task.hpp>
#include <ulpgate/properties/stout/step.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/ownership.hpp>
#include <ulpgate/reports/writers/streams.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t default_repetitions = 40;
// A GPU's times hardly depend on the process, and starting one there is slow.
constexpr std::uint64_t default_gpu_repetitions = 12;
constexpr std::uint64_t most_repetitions = 10'000;
// By default, a benchmark whose first round takes longer than this gets no more rounds.
constexpr std::chrono::seconds slow_round{3};

class Bench {
 public:
  std::vector<Option> options() {
    using enum Job::Part;
    return joined(
        {{{"operations", &job_.operations, "",
           "Operations or families, or phylo.tree and stout.smear (default: all)"},
          {"--size", &sizes_, "A,B", "l2, dram, or both (default)", false, {"l2", "dram"}},
          {"--at", &job_.at, "SIZES", "Time this shape instead, as in m=4096,n=4096; repeatable"},
          {"--repetitions", &repetitions_, "N",
           "Of each benchmark (default: 40, 8 for a slow one, and 12 on a GPU)"},
          {"--warm-cache", &keeps_cache_warm_, "",
           "On a GPU, leave each call what the last one left in the L2 cache"},
          {"--seconds", &request_.seconds, "S", "The least time of one repetition (default: 0.01)"},
          {"--threads", &job_.threads, "N", "Also time the SIMD kernels with this many threads (default: 1)"},
          {"--baseline", &job_.baseline, "REPORT.json",
           "Also time a kernel that is wrong as this report has found"},
          {"--out", &job_.out, "DIR", "Where bench.json goes (default: the current folder)"},
          {"--label", &provenance_.label, "TEXT", "Your commit, to mark this run in a history"},
          {"--machine", &provenance_.machine, "TEXT", "Your name for this machine, to split a history by"}},
         problem_.options(),
         job_.options({formula, kernel, backends, config})});
  }

  int run(Context& context) {
    Subjects chosen(job_, context.catalog, Subjects::Kernels::bound);
    filters_ = chosen.filters;
    const std::uint64_t repetitions =
        repetitions_.empty() ? default_repetitions : parse_whole_number("--repetitions", repetitions_);
    if (repetitions < 1 || repetitions > most_repetitions)
      throw InputError("--repetitions must be from 1 to " + grouped(most_repetitions));
    check_seconds("--seconds", request_.seconds);
    if (std::optional<phylo::StatedProblem> stated = problem_.read(notes_)) {
      if (filters_ != std::vector<std::string>{"phylo.tree"} || !sizes_.empty())
        throw InputError("--alignment goes with `bench phylo.tree` alone, and without --size");
      request_.problem = to_message(stated->problem);
      sizes_ = {"l2"};
    }
    if (!job_.baseline.empty()) baseline_ = read_report(job_.baseline);
    request_.starts_cold = !keeps_cache_warm_;
    request_.threads = job_.thread_count();
    request_.configuration = chosen.config.text;
    if (job_.budget) request_.budget = {*job_.budget};
    const std::vector<BenchRequest> subjects = choose_subjects(context.catalog, chosen);
    const FolderLock lock(job_.out);
    const fs::path file = fs::path(job_.out) / file_name::timings;
    retire(file);

    const std::vector<std::string> parts = time_in_rounds(subjects, repetitions);
    std::set<std::string> wrong_names;
    for (const auto& [name, fault] : wrong_) wrong_names.insert(name);
    const std::string json = join_rounds(parts, provenance_, gpu_backends_, wrong_names);
    require_replaceable(file);
    write_file(file, json);
    const Timings timings = parse_timings(json, file);
    const std::vector<std::string> untimed = named_but_untimed(context.catalog, chosen.backends, timings);
    std::vector<std::string> peers{"classic", "classic-cuda", "libpll", "beagle"};
    for (const BackendSource& plugin : chosen.backends.plugins) {
      if (plugin.name != chosen.backends.plugins[0].name && std::ranges::count(peers, plugin.name) == 0)
        peers.push_back(plugin.name);
    }
    std::string text = timing_table(timings, peers) + '\n';
    for (const std::string& line : notes_) text += printable(line) + '\n';
    for (const auto& [name, reason] : excused_) {
      if (!wrong_.contains(name))
        text += printable(fmt::format("{} is wrong, and was timed all the same: {}", name, reason)) + '\n';
    }
    for (const auto& [name, fault] : wrong_)
      text += printable(fmt::format("no figure for {}: {}", name, fault)) + '\n';
    if (!wrong_.empty() && job_.baseline.empty())
      text += "to time a kernel with known faults, give the report that has them as a baseline\n";
    for (const std::string& name : untimed) text += "nothing was timed for " + printable(name) + '\n';
    print_output(
        fmt::format("{}{}; wrote {}\n", text, printable(timings.hardware), printable(file.string())));
    if (!wrong_.empty()) return exit_status(Status::fail);
    return exit_status(timings.all.empty() || !untimed.empty() ? Status::inconclusive : Status::pass);
  }

 private:
  // So that the last run's file cannot pass for that of a run which is interrupted.
  static void retire(const fs::path& file) {
    if (!is_taken(file)) return;
    const fs::path previous = file.parent_path() / file_name::previous_timings;
    require_replaceable(file);
    require_replaceable(previous);
    fs::rename(file, previous);
  }

  // Timings count as results here, so that naming a backend asks the same as it does of `verify`.
  std::vector<std::string> named_but_untimed(const Catalog& catalog, const Backends& named,
                                             const Timings& timings) const {
    Report timed{.results = not_run_};
    std::set<std::string> subjects;
    for (const Timing& timing : timings.all) {
      const BenchName name(timing.name);
      timed.results.push_back({.backend = name.backend, .status = Status::pass});
      subjects.insert({name.subject, name.subject.substr(0, name.subject.find('/')),
                       name.subject.substr(0, name.subject.find_first_of("./"))});
    }
    if (subjects.contains(whole_subjects[1])) subjects.insert({stout::step_key, "stout.step"});
    named.require_named(catalog, timed);
    for (const std::string& filter : filters_) {
      if (!subjects.contains(filter)) timed.required.push_back(filter);
    }
    return timed.required;
  }

  bool is_all_on_a_gpu(const BenchRequest& request) const {
    return std::ranges::all_of(request.sources, [&](const BackendSource& source) {
      return std::ranges::count(gpu_backends_, source.name) > 0;
    });
  }

  std::vector<std::string> time_in_rounds(const std::vector<BenchRequest>& subjects,
                                          std::uint64_t repetitions) {
    std::vector<BenchRequest> remaining = subjects;
    const std::vector<std::size_t> rounds = split_into_rounds(repetitions);
    std::vector<std::string> parts;
    Progress progress;
    for (std::size_t round = 0; round < rounds.size(); ++round) {
      const auto groups = std::exchange(remaining, {});
      for (std::size_t i = 0; i < groups.size(); ++i) {
        request_ = groups[i];
        const bool has_one_round = is_all_on_a_gpu(request_);
        const std::uint64_t in_all = repetitions_.empty() ? default_gpu_repetitions : repetitions;
        request_.repetitions = has_one_round ? in_all : rounds[round];
        progress.show(fmt::format("{}, round {} of {}", request_.subject, round + 1, rounds.size()),
                      static_cast<double>(i) / static_cast<double>(groups.size()));
        const auto deadline = std::chrono::steady_clock::now() + slow_round;
        if (!time_request(parts) || has_one_round) continue;
        const bool is_slow = round == 0 && std::chrono::steady_clock::now() > deadline;
        if (!repetitions_.empty() || !is_slow) remaining.push_back(groups[i]);
      }
    }
    return parts;
  }

  // Returns whether the worker lived.
  bool time_request(std::vector<std::string>& parts) {
    std::string message;
    const auto interpreter = std::ranges::find_if(interpreters_, [&](const auto& runner) {
      return !request_.sources.empty() && runner->name() == request_.sources[0].name;
    });
    const Ending ending = interpreter != interpreters_.end()
                              ? run_task(**interpreter, bench_task, to_message(request_), message)
                              : run_task(job_.worker_options(), bench_task, to_message(request_), message);
    if (ending.way != Ending::Way::done) {
      wrong_.emplace(request_.subject,
                     "a kernel " + ending.detail + "; `verify` finds out which, and on what");
      return false;
    }
    const auto reply = from_message<BenchReply>(message);
    parts.push_back(reply.json);
    if (!reply.obstacle.empty() && std::ranges::count(notes_, reply.obstacle) == 0)
      notes_.push_back(reply.obstacle);
    for (const BenchRemark& remark : reply.wrong) wrong_.emplace(remark.benchmark, remark.text);
    for (const BenchRemark& remark : reply.excused) excused_.emplace(remark.benchmark, remark.text);
    return true;
  }

  // Without --backend, the classic kernels and the peers that were built come along.
  Runners open_backends(const Catalog& catalog, Backends chosen) const {
    chosen.with_defaults = false;
    const bool is_python = !chosen.plugins.empty() && !chosen.plugins[0].interpreter.empty();
    for (const Backend& backend : catalog.backends) {
      if (job_.backends.empty() && !is_python &&
          (!backend.only_when_named || backend.name.starts_with("classic")))
        chosen.names.push_back(backend.name);
    }
    for (const std::string name : {"libpll", "beagle"}) {
      const fs::path peer =
          fs::read_symlink("/proc/self/exe").parent_path() / "../lib/peers" / (name + ".so");
      const bool is_wanted = job_.backends.empty() || std::ranges::count(job_.backends, name) > 0;
      if (is_wanted && !is_python && fs::exists(peer) &&
          std::ranges::count(catalog.operations, "phylo", &Operation::family) > 0 &&
          std::ranges::count(chosen.plugins, name, &BackendSource::name) == 0) {
        chosen.plugins.push_back({name, peer});
      }
    }
    return chosen.open(catalog);
  }

  // Kernels are timed on the realistic region.
  std::vector<Waiver> waivers_for(const Operation& operation, const Configuration& configuration) const {
    std::vector<Waiver> waivers = configuration.waivers;
    std::erase_if(waivers, [&](const Waiver& waiver) {
      return !matches(operation, waiver.operation) ||
             (!waiver.number_format.empty() && waiver.number_format != name_of(operation.format)) ||
             (!waiver.region.empty() && waiver.region != operation.first_region(Scope::item)->name);
    });
    for (const Result& result : baseline_.results) {
      for (const Finding& finding : result.findings) {
        const auto is_realistic_namesake = [&](const Finding& one) {
          return one.kind == finding.kind && one.origin == result.realistic_region;
        };
        // A larger error elsewhere must not raise what realistic inputs may show.
        if (operation_key_of(result) == operation.key() &&
            (is_realistic_namesake(finding) || std::ranges::none_of(result.findings, is_realistic_namesake)))
          waivers.push_back({.backend = result.backend,
                             .kind = finding.kind,
                             .reason = "the baseline has this finding",
                             .ceiling = job_.factor * finding.error});
      }
    }
    return waivers;
  }

  // Named shapes take the place of the usual sizes, unless those are asked for too.
  void add_at_each_size(const BenchRequest& request, const Operation* operation, Subjects& chosen,
                        std::vector<BenchRequest>& subjects) const {
    std::vector<NamedShape> shapes = job_.verify_options().named_shapes;
    std::ranges::copy(chosen.named_shapes[request.subject], std::back_inserter(shapes));
    std::set<Sizes> timed;
    for (const NamedShape& shape : shapes) {
      if (operation == nullptr || !has_sizes(*operation, shape) ||
          !timed.insert(sizes_at(*operation, shape)).second)
        continue;
      BenchRequest& named = subjects.emplace_back(request);
      named.shape = sizes_at(*operation, shape);
      for (std::size_t i = 0; i < named.shape.size(); ++i)
        named.size += fmt::format("{}{}={}", i > 0 ? "," : "", operation->sizes[i].name, named.shape[i]);
      // So that no warm time is compared with a cold one.
      if (keeps_cache_warm_) named.size += ",warm=1";
      if (std::ranges::count(named.shape, 0) > 0)
        throw InputError("a shape with a size of 0 cannot be timed");
    }
    for (const std::string& size :
         sizes_.empty() && timed.empty() ? std::vector<std::string>{"l2", "dram"} : sizes_) {
      subjects.emplace_back(request).size = size;
      subjects.back().starts_cold &= size != "l2";
    }
  }

  std::vector<BenchRequest> choose_subjects(const Catalog& catalog, Subjects& chosen) {
    std::vector<std::string> wholes;
    std::vector<std::string> filters = filters_;
    for (const std::string whole : whole_subjects) {
      const std::string family = whole.substr(0, whole.find('.'));
      const bool named =
          std::erase(filters, whole) + std::erase(filters, whole.substr(0, whole.find('/'))) > 0;
      const bool implied = filters_.empty() ? job_.plugins.empty() : std::ranges::count(filters, family) > 0;
      if ((named || implied) && std::ranges::count(catalog.operations, family, &Operation::family) > 0)
        wholes.push_back(whole);
    }
    chosen.filters = filters;
    const auto operations =
        filters.empty() && !filters_.empty() ? std::vector<const Operation*>() : chosen.operations();
    Runners runners = open_backends(catalog, chosen.backends);
    for (const auto& runner : runners) {
      const BackendInfo& info = runner->info();
      if (!info.obstacle.empty()) {
        if (!runner->source().interpreter.empty()) throw InputError(runner->name(), info.obstacle);
        const auto is_offered = [&](const Operation* operation) { return runner->offers(*operation); };
        if (info.operations.empty() || !wholes.empty() || std::ranges::any_of(operations, is_offered))
          notes_.push_back(runner->name() + " did not run: " + info.obstacle);
        not_run_.push_back({.backend = runner->name(), .status = Status::not_run});
      }
      if (info.device.empty()) continue;
      gpu_backends_.push_back(runner->name());
      provenance_.gpu = info.device;
    }
    // With a plug-in and no filter, only what it exports is timed.
    const std::vector<BackendSource>& plugins = chosen.backends.plugins;
    std::vector<BenchRequest> subjects;
    const auto add = [&](const std::string& subject, const Operation* operation) {
      BenchRequest request = request_;
      request.subject = subject;
      if (operation != nullptr) request.declaration = operation->declaration;
      for (const auto& runner : runners) {
        if (runner->info().obstacle.empty() && (operation == nullptr || runner->offers(*operation)))
          request.sources.push_back(runner->source());
      }
      if (operation != nullptr) request.waivers = waivers_for(*operation, chosen.configuration);
      if (request.sources.empty() || request.sources[0].interpreter.empty())
        return add_at_each_size(request, operation, chosen, subjects);
      // Each Python kernel has a process of its own, so they take turns round by round.
      for (const BackendSource& source : std::exchange(request.sources, {})) {
        request.sources = {source};
        add_at_each_size(request, operation, chosen, subjects);
        request.has_ceilings = false;
      }
    };
    for (const Operation* operation : operations) {
      const auto wants_it = [&](const auto& runner) {
        return runner->offers(*operation) &&
               (plugins.empty() || !filters_.empty() ||
                std::ranges::count(plugins, runner->name(), &BackendSource::name) > 0);
      };
      if (!std::ranges::any_of(runners, wants_it)) continue;
      // A step is timed on a whole field.
      if (operation->key() != stout::step_key) {
        add(operation->key(), operation);
      } else if (std::ranges::count(wholes, whole_subjects[1]) == 0) {
        wholes.emplace_back(whole_subjects[1]);
      }
    }
    for (const std::string& whole : wholes) add(whole, nullptr);
    for (const NamedShape& shape : job_.verify_options().named_shapes) {
      if (std::ranges::none_of(operations,
                               [&](const Operation* operation) { return has_sizes(*operation, shape); }))
        throw InputError(fmt::format("--at names the sizes {}, which no operation here has",
                                     fmt::join(mapped(shape, &NamedNumber::name), ", ")));
    }
    std::erase_if(runners, [](const auto& runner) { return runner->source().interpreter.empty(); });
    interpreters_ = std::move(runners);
    return subjects;
  }

  std::vector<std::string> filters_;
  std::vector<std::string> sizes_;
  /// Text, because the default is no one number.
  std::string repetitions_;
  bool keeps_cache_warm_ = false;
  BenchRequest request_;
  ProblemOptions problem_;
  Job job_{.threads = 1};
  Provenance provenance_ = current_provenance();
  std::vector<std::string> gpu_backends_;
  std::vector<std::string> notes_;
  std::vector<Result> not_run_;
  Runners interpreters_;
  Report baseline_;
  /// By the name of a benchmark.
  std::map<std::string, std::string> wrong_;
  std::map<std::string, std::string> excused_;
};

}  // namespace

Command bench_command() {
  return make_command<Bench>("bench", "Time kernels beside their ceiling and their peers",
                             "bench stout.coefficients --out timings");
}

}  // namespace ulpgate
