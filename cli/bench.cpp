#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <ulpgate/bench/suite.hpp>
#include <ulpgate/bench/timings.hpp>
#include <ulpgate/cli/options.hpp>
#include <ulpgate/cli/problem_options.hpp>
#include <ulpgate/cli/progress.hpp>
#include <ulpgate/reports/files.hpp>
#include <ulpgate/reports/message.hpp>
#include <ulpgate/reports/provenance.hpp>
#include <ulpgate/reports/text.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

class Bench {
 public:
  std::vector<Option> options() {
    return joined(
        {{{"operations", &filters_, "",
           "Operations or families, or phylo.tree and stout.smear (default: all)"},
          {"--size", &request_.sizes, "A,B", "l2, dram, or both (default)", false, {"l2", "dram"}},
          {"--repetitions", &request_.repetitions, "N", "Of each benchmark, in random order (default: 7)"},
          {"--seconds", &request_.seconds, "S", "The least time of one repetition (default: 0.02)"},
          {"--threads", &threads_.threads, "N",
           "Also time the SIMD kernels with this many threads (default: 1)"},
          {"--out", &out_, "DIR", "Where bench.json goes (default: the current folder)"},
          {"--label", &provenance_.label, "TEXT", "Your commit, to mark this run in a history"},
          {"--machine", &provenance_.machine, "TEXT", "Your name for this machine, to split a history by"}},
         problem_.options(),
         backends_.options(),
         config_.options()});
  }

  int run(Context& context) {
    config_.apply(context.catalog);
    if (request_.repetitions < 1 || request_.repetitions > 10'000 || !(request_.seconds > 0))
      throw InputError("--repetitions and --seconds must be positive");
    if (std::optional<phylo::Problem> problem = problem_.read(notes_)) {
      if (filters_ != std::vector<std::string>{"phylo.tree"} || !request_.sizes.empty())
        throw InputError("--alignment goes with `bench phylo.tree` alone, and without --size");
      request_.problem = std::move(*problem);
      request_.sizes = {"l2"};
    }
    if (request_.sizes.empty()) request_.sizes = {"l2", "dram"};
    request_.threads = threads_.count();
    const std::vector<std::string> subjects = choose_subjects(context.catalog);
    const fs::path file = fs::path(out_) / "bench.json";
    if (fs::exists(file)) fs::rename(file, fs::path(out_) / "bench.json.previous");

    std::vector<std::string> parts;
    std::vector<std::string> wrong;
    for (Progress progress; const std::string& subject : subjects) {
      progress.show(subject,
                    static_cast<double>(&subject - subjects.data()) / static_cast<double>(subjects.size()));
      request_.subject = subject;
      std::string message;
      const Ending ending = run_job(backends_.worker_options(), bench_job, to_message(request_), message);
      if (ending.way != Ending::Way::done) {
        wrong.push_back(subject + ": a kernel " + ending.detail + "; `verify` finds out which, and on what");
        continue;
      }
      const auto reply = from_message<BenchReply>(message);
      parts.push_back(reply.json);
      wrong.insert(wrong.end(), reply.wrong.begin(), reply.wrong.end());
    }
    const std::string json = join_timings(parts, provenance_, gpu_backends_);
    write_file(file, json);
    const Timings timings = parse_timings(json, file);
    fmt::print("{}\n", timing_table(timings, {"classic", "classic-cuda", "libpll", "beagle"}));
    for (const std::string& line : notes_) fmt::print("{}\n", printable(line));
    for (const std::string& line : wrong) fmt::print("no figure for {}\n", printable(line));
    fmt::print("{}; wrote {}\n", printable(timings.hardware), printable(file.string()));
    return !wrong.empty() ? 1 : timings.all.empty() ? 3 : 0;
  }

 private:
  // Without --backend, the classic kernels and the peers that were built come along.
  Runners open_backends(const Catalog& catalog) const {
    BackendOptions chosen = backends_;
    for (const Backend& backend : catalog.backends) {
      if (backends_.backends.empty() && (!backend.only_when_named || backend.name.starts_with("classic")))
        chosen.backends.push_back(backend.name);
    }
    for (const std::string name : {"libpll", "beagle"}) {
      const fs::path peer =
          fs::read_symlink("/proc/self/exe").parent_path() / "../lib/peers" / (name + ".so");
      const bool is_wanted = backends_.backends.empty() || std::ranges::count(backends_.backends, name) > 0;
      if (is_wanted && fs::exists(peer) &&
          std::ranges::count(catalog.operations, "phylo", &Operation::family) > 0 &&
          std::ranges::count(backends_.plugin_sources(), name, &BackendSource::name) == 0) {
        chosen.plugins.push_back(name + "=" + peer.string());
      }
    }
    return chosen.open(catalog);
  }

  std::vector<std::string> choose_subjects(const Catalog& catalog) {
    std::vector<std::string> subjects;
    std::vector<std::string> filters = filters_;
    for (const std::string whole : whole_subjects) {
      const std::string family = whole.substr(0, whole.find('.'));
      const bool named =
          std::erase(filters, whole) + std::erase(filters, whole.substr(0, whole.find('/'))) > 0;
      const bool implied =
          filters_.empty() ? backends_.plugins.empty() : std::ranges::count(filters, family) > 0;
      if ((named || implied) && std::ranges::count(catalog.operations, family, &Operation::family) > 0)
        subjects.push_back(whole);
    }
    const auto operations =
        filters.empty() && !filters_.empty() ? std::vector<const Operation*>() : catalog.select(filters);
    const Runners runners = open_backends(catalog);
    for (const auto& runner : runners) {
      const BackendInfo& info = runner->info();
      info.obstacle.empty() ? request_.sources.push_back(runner->source())
                            : notes_.push_back(runner->name() + " did not run: " + info.obstacle);
      if (info.device.empty()) continue;
      gpu_backends_.push_back(runner->name());
      provenance_.gpu = info.device;
    }
    // With a plug-in and no filter, only what it exports is timed.
    const std::vector<BackendSource> plugins = backends_.plugin_sources();
    auto place = subjects.begin();
    for (const Operation* operation : operations) {
      const auto wants_it = [&](const auto& runner) {
        return runner->offers(*operation) &&
               (plugins.empty() || !filters_.empty() ||
                std::ranges::count(plugins, runner->name(), &BackendSource::name) > 0);
      };
      if (std::ranges::any_of(runners, wants_it)) place = subjects.insert(place, operation->key()) + 1;
    }
    return subjects;
  }

  std::vector<std::string> filters_;
  std::string out_;
  BenchRequest request_;
  ProblemOptions problem_;
  BackendOptions backends_;
  ConfigOption config_;
  ThreadOption threads_{1};
  Provenance provenance_ = current_provenance();
  std::vector<std::string> gpu_backends_;
  std::vector<std::string> notes_;
};

}  // namespace

Command bench_command() {
  return make_command<Bench>("bench", "Time kernels beside their ceiling and their peers",
                             "bench stout.coefficients --out timings");
}

}  // namespace ulpgate
