// Reads Google Benchmark's JSON, and prints it with ceilings and peers.
#include <ulpgate/bench/timings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Google Benchmark writes NaN and Infinity bare, which is not JSON.
Json parse_benchmark_json(const std::string& text, const std::string& file) {
  std::string mended;
  bool in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t taken = in_string && rest[0] == '\\' ? 2 : 1;
    in_string = in_string != (rest[0] == '"');
    std::string_view part = rest.substr(0, taken);
    for (const std::string_view word : {"-NaN", "NaN", "-Infinity", "Infinity"}) {
      if (!in_string && rest.starts_with(word)) std::tie(part, taken) = std::pair("null", word.size());
    }
    mended += part;
    rest.remove_prefix(std::min(taken, rest.size()));
  }
  Json json = parse_json(mended, file);
  if (!json.is_object() || !json["benchmarks"].is_array())
    throw InputError(file, R"(not a Google Benchmark file: it has no "benchmarks" list)");
  return json;
}

double number_at(const Json& run, const char* key) {
  return run.contains(key) && run[key].is_number() ? run[key].get<double>() : NAN;
}

void add_run(const Json& run, Clock clock, Timings& timings) {
  if (run.value("error_occurred", false) || run.value("skipped", false)) return;
  const std::string name = run.value("run_name", run.at("name").get<std::string>());
  const std::string aggregate = run.value("aggregate_name", "");
  const std::string unit = run.value("time_unit", "ns");
  const bool by_processor =
      clock == Clock::processor && number_at(run, "cpu_time") >= 0 && !name.ends_with("/manual_time") &&
      std::ranges::count(timings.gpu_backends, BenchName(name).backend) == 0 &&
      !BenchName(name).backend.ends_with("-cuda") && BenchName(name).backend != "empty-launch";
  const double time = number_at(run, by_processor ? "cpu_time" : "real_time") * (unit == "s"    ? 1
                                                                                 : unit == "ms" ? 1e-3
                                                                                 : unit == "us" ? 1e-6
                                                                                                : 1e-9);
  if (!aggregate.empty() && aggregate != "mean" && aggregate != "stddev") return;

  const auto [place, is_new] = timings.places.try_emplace(name, timings.all.size());
  if (is_new) timings.all.push_back({name});
  Timing* timing = &timings.all[place->second];
  const double waiting = number_at(run, "real_time") / number_at(run, "cpu_time");
  if (aggregate != "stddev" && std::isfinite(waiting) && !by_processor)
    timing->wall_over_cpu.push_back(waiting);
  if (aggregate.empty()) {
    // In our own files the size follows the caches, so only the time an item compares.
    const bool counts_items = !BenchName(name).subject.empty() && number_at(run, "items_per_second") > 0;
    const double seconds =
        counts_items ? 1 / number_at(run, "items_per_second") / (by_processor ? waiting : 1) : time;
    if (seconds > 0) timing->seconds.push_back(seconds);
    if (time > 0) timing->call_seconds.push_back(time);
    if (const double launch = number_at(run, "launch_seconds"); launch >= 0)
      timing->launch_seconds.push_back(launch);
    if (const double calls = number_at(run, "discarded_calls"); calls > 0)
      timing->discarded_calls += static_cast<std::size_t>(calls);
    if (number_at(run, "throttled") > 0) ++timing->throttled_repetitions;
  } else {
    (aggregate == "mean" ? timing->mean : timing->deviation) = time;
    timing->repetitions = run.value("repetitions", std::size_t{0});
  }
}

std::string duration_text(const std::vector<double>& repetitions) {
  if (repetitions.empty()) return "";
  const double seconds = median_of(repetitions);
  return seconds >= 1      ? fmt::format("{:.3g} s", seconds)
         : seconds >= 1e-3 ? fmt::format("{:.3g} ms", 1e3 * seconds)
                           : fmt::format("{:.3g} us", 1e6 * seconds);
}

// The roofline is the slower of moving the bytes and doing the arithmetic.
std::string share_of_roofline(const Timings& timings, const Timing& timing) {
  const Timing* ceiling = timings.ceiling_of(timing);
  if (ceiling == nullptr) return "";
  const BenchName name(timing.name);
  const char* unit = BenchName(ceiling->name).backend == "ceiling" ? arithmetic_peak : gpu_arithmetic_peak;
  const Timing* peak = timings.find(fmt::format("{}/{}/{}", name.subject, unit, name.size));
  const bool is_arithmetic = peak != nullptr && peak->median() > ceiling->median();
  const double share = 100 * (is_arithmetic ? peak : ceiling)->median() / timing.median();
  return fmt::format("{}{:.{}f} %", is_arithmetic ? "(arithmetic) " : "", share, share < 10 ? 1 : 0);
}

std::string throttling_lines(const Timings& timings) {
  std::string text;
  std::size_t discarded = 0;
  for (const Timing& timing : timings.all) {
    discarded += timing.discarded_calls;
    if (timing.is_throttled())
      text += printable(timing.name) + " ran on a throttled GPU, and pausing did not help\n";
  }
  if (discarded > 0) text += "calls left out because the GPU was throttled: " + grouped(discarded) + '\n';
  return text;
}

}  // namespace

double median_of(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

BenchName::BenchName(const std::string& name) {
  const std::size_t second = name.find('/', name.find('/') + 1);
  const std::size_t last = name.rfind('/');
  const bool has_a_size =
      name.ends_with("/l2") || name.ends_with("/dram") || name.find('=', last) != std::string::npos;
  if (second == std::string::npos || last <= second || !has_a_size) return;
  subject = name.substr(0, second);
  backend = name.substr(second + 1, last - second - 1);
  size = name.substr(last + 1);
}

const Timing* Timings::find(const std::string& name) const {
  const auto place = places.find(name);
  return place == places.end() ? nullptr : &all[place->second];
}

const Timing* Timings::ceiling_of(const Timing& timing) const {
  const BenchName name(timing.name);
  if (name.subject.empty() || name.is_ceiling()) return nullptr;
  const auto named = [&](const char* backend) {
    return find(fmt::format("{}/{}/{}", name.subject, backend, name.size));
  };
  if (std::ranges::count(gpu_backends, name.backend) == 0) return named("ceiling");
  return named("ceiling-cuda") != nullptr ? named("ceiling-cuda") : named("empty-launch");
}

Timings parse_timings(const std::string& text, const std::string& file, Clock clock) {
  Json json = parse_benchmark_json(text, file);
  Timings timings;
  blaming_input(file + ": not a Google Benchmark file", [&] {
    const Json context = json.value("context", Json::object());
    timings.provenance = decode<Provenance>(context.value("ulpgate", Json::object()), "context");
    if (timings.provenance.date.empty()) timings.provenance.date = context.value("date", "");
    timings.gpu_backends = context.value("gpu_backends", std::vector<std::string>());
    timings.hardware = fmt::format("{} CPUs", context.value("num_cpus", 0));
    for (const Json& cache : context.value("caches", Json::array())) {
      timings.hardware +=
          fmt::format(", L{} {} KiB", cache.value("level", 0), cache.value("size", std::size_t{0}) / 1024);
    }
    for (const std::string& part : {timings.provenance.processor, timings.provenance.gpu})
      timings.hardware += part.empty() ? "" : ", " + part;
    for (const Json& run : json["benchmarks"]) add_run(run, clock, timings);
  });
  std::erase_if(timings.all, [](const Timing& timing) { return !(timing.median() > 0); });
  timings.places.clear();
  for (const Timing& timing : timings.all) timings.places.emplace(timing.name, timings.places.size());
  return timings;
}

std::string timing_table(const Timings& timings, const std::vector<std::string>& peers) {
  std::vector<std::vector<std::string>> rows{
      {"benchmark", "items/s", "a call", "launch", "of roofline", "against peers"}};
  // The benchmarks of one subject and size stay together, in the order of the file, the fastest first.
  std::map<std::pair<std::string, std::string>, std::size_t> groups;
  std::multimap<std::pair<std::size_t, double>, const Timing*> ordered;
  for (const Timing& timing : timings.all) {
    const BenchName name(timing.name);
    const std::size_t group = groups.try_emplace({name.subject, name.size}, groups.size()).first->second;
    ordered.emplace(std::pair(group, timing.median()), &timing);
  }
  for (const auto& [rank, timing] : ordered) {
    const BenchName name(timing->name);
    const Timing* ceiling = timings.ceiling_of(*timing);
    std::string ratios;
    for (const std::string& peer : peers) {
      const Timing* other = timings.find(fmt::format("{}/{}/{}", name.subject, peer, name.size));
      if (other == nullptr || other == timing || name.is_ceiling() || timings.ceiling_of(*other) != ceiling)
        continue;
      ratios += fmt::format("{}{} x {}", ratios.empty() ? "" : ", ",
                            short_number(other->median() / timing->median()), peer);
    }
    rows.push_back({printable(timing->name), fmt::format("{:.2e}", 1 / timing->median()),
                    duration_text(timing->call_seconds), duration_text(timing->launch_seconds),
                    share_of_roofline(timings, *timing), ratios});
  }
  if (std::ranges::any_of(timings.all, [](const Timing& timing) { return !timing.launch_seconds.empty(); }))
    return align_columns(rows, "lrrrrl") + throttling_lines(timings);
  for (std::vector<std::string>& row : rows) row.erase(row.begin() + 3);
  return align_columns(rows, "lrrrl");
}

}  // namespace ulpgate
