// The option of each of a job's members, and the ranges of their values.
#include <ulpgate/cli/support/job.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <regex>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>

namespace ulpgate {
namespace {

constexpr std::uint64_t most_threads = 4096;

NamedShape parse_shape(const std::string& text) {
  static const std::regex size(R"(\s*(\w+)\s*=\s*(\d{1,12})\s*(,|$))");
  NamedShape shape;
  std::smatch match;
  for (std::string rest = text; !rest.empty(); rest = match.suffix()) {
    if (!std::regex_search(rest, match, size, std::regex_constants::match_continuous))
      throw InputError("--at needs sizes by name, as in m=4096,n=4096, and got '" + text + "'");
    if (std::ranges::count(shape, match.str(1), &NamedNumber::name) > 0)
      throw InputError(fmt::format("--at gives {} twice", match.str(1)));
    shape.push_back({match.str(1), std::stoll(match.str(2))});
  }
  return shape;
}

std::vector<Option> options_of(Job::Part part, Job& job) {
  using Part = Job::Part;
  switch (part) {
    case Part::formula:
      return {
          {"--formula", &job.formula, "TEXT|FILE",
           "What the kernel should compute, as in 'y = x / (1 + exp(-x))'"},
          {"--reference", &job.reference, "FILE:FUNCTION",
           "Your plain C or C++ function, which the kernel should agree with"},
          {"--cflags", &job.cflags, "OPTIONS",
           "What compiling the reference needs, such as '-I include -DN=4'"},
          {"--format", &job.format, "FORMAT", "Only this number format, such as bf16", false,
           choices_of<Format>()},
          {"--budget", &job.budget, "ERROR", "The largest error that passes (default: the operation's own)"}};
    case Part::kernel:
      return {
          {"--function", &job.function, "PROTOTYPE", "The plug-in's C function, as in 'float silu(float x)'"},
          {"--contract", &job.contract, "KEY=VALUE",
           fmt::format("Such as alignment=32; repeatable. The keys are {}",
                       fmt::join(contract_key_names(), ", "))},
          {"--compute", &job.contract, "FORMAT", "The format of each of the kernel's steps, such as f16"},
          {"--operands", &job.contract, "FORMAT",
           "What a matrix product's operands may be rounded to, such as tf32"},
          {"--accumulate", &job.contract, "FORMAT",
           "The format of running sums, or tensor, tensor-fp8 or tensor-fp8-fast"}};
    case Part::backends:
      return {
          {"--backend", &job.backends, "A,B", "Backends to run, as `list` names them"},
          {"--plugin", &job.plugins, "[NAME=]LIB",
           "A shared library of kernels, or a name such as libm.so.6; repeatable"},
          {"--timeout", &job.timeout, "S", "Seconds after which one kernel call is a hang (default: 10)"}};
    case Part::config:
      return {{"--config", &job.config, "FILE",
               "Kernels, budgets, domains and waivers (default: ulpgate.toml, if it is there)"}};
    case Part::effort:
      return {{"--effort", &job.effort, "LEVEL", "quick, standard (default) or deep", false,
               choices_of<Effort>()}};
    case Part::seed: return {{"--seed", &job.seed, "N", "Chooses the cases (default: 1)"}};
    case Part::threads:
      return {{"--threads", &job.threads, "N", "Threads to use (default: every core that the job may use)"}};
    case Part::sweep:
      return {{"--exhaustive", &job.exhaustive, "",
               "Also try every input of an elementwise formula with at most 32 bits of them"},
              {"--at", &job.at, "SIZES",
               "Also judge this shape, as in m=4096,n=4096, or be inconclusive; repeatable"},
              {"--time-limit", &job.time_limit, "S", "Stop after so many seconds, and report what was found"},
              {"--require", &job.required, "A,B",
               "Backends or operations that must run, or the result is inconclusive"},
              {"--inputs", &job.inputs, "DIR", "Judge on these .npy inputs instead of the sweep"},
              {"--against", &job.against, "OLD_LIB",
               "Fail only on what got worse since this build of the plug-in"},
              {"--shard", &job.shard, "I/N", "Run part I of N, counted from 1, for `merge`"}};
    case Part::baseline:
      return {{"--baseline", &job.baseline, "REPORT.json", "Fail only on what got worse since this report"},
              {"--factor", &job.factor, "F",
               "How many times larger an error must be to count as worse (default: 2)"}};
    case Part::output:
      return {
          {"--out", &job.out, "DIR", "Write report.json, junit.xml, summary.md, index.html and cases/ here"},
          {"--label", &job.label, "TEXT", "Your commit, to mark this run in a history"},
          {"--machine", &job.machine, "TEXT", "Your name for this machine, to split a history by"}};
  }
  return {};
}

}  // namespace

std::vector<Option> Job::options(std::initializer_list<Part> parts) {
  std::vector<Option> all;
  for (const Part part : parts) std::ranges::move(options_of(part, *this), std::back_inserter(all));
  return all;
}

void Job::take_operation_before_folder() {
  if (!folder.empty()) {
    operations = {operation};
  } else if (declares_an_operation() && !operation.empty()) {
    folder = operation;
  } else {
    throw InputError("an operation or --formula is required, and then a folder");
  }
}

std::size_t Job::thread_count() const {
  if (threads < 1 || threads > most_threads)
    throw InputError(fmt::format("--threads must be from 1 to {}", most_threads));
  return threads;
}

WorkerOptions Job::worker_options() const {
  if (!(timeout > 0)) throw InputError("--timeout must be a positive number of seconds");
  return {timeout};
}

VerifyOptions Job::verify_options() const {
  VerifyOptions settings{
      .seed = seed, .effort = chosen<Effort>(effort), .threads = thread_count(), .exhaustive = exhaustive};
  char rest = 0;
  if (!shard.empty() &&
      (std::sscanf(shard.c_str(), "%6d/%6d%c", &settings.shard, &settings.shards, &rest) != 2 ||
       settings.shard < 1 || settings.shard > settings.shards))
    throw InputError("--shard needs I/N with I from 1 to N, and got '" + shard + "'");
  settings.named_shapes = mapped(at, parse_shape);
  return settings;
}

}  // namespace ulpgate
