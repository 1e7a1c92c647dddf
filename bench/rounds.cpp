// Gathers each benchmark's repetitions from all rounds, and works out its aggregates again.
#include <ulpgate/bench/timings.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t least_repetitions_a_round = 8;
constexpr std::size_t most_rounds = 5;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

// Other tools that read the format expect these rows.
Json aggregate(const Json& runs, const std::string& name, double (*statistic)(const std::vector<double>&)) {
  Json row = runs[0];
  row.erase("repetition_index");
  row.update({{"name", row["run_name"].get<std::string>() + "_" + name},
              {"run_type", "aggregate"},
              {"aggregate_name", name},
              {"aggregate_unit", "time"},
              {"iterations", runs.size()}});
  for (const char* key : {"real_time", "cpu_time", "items_per_second", "bytes_per_second"}) {
    if (!row.contains(key)) continue;
    row[key] = statistic(mapped(runs, [key](const Json& run) { return run[key].get<double>(); }));
  }
  return row;
}

}  // namespace

std::vector<std::size_t> split_into_rounds(std::size_t total) {
  std::vector<std::size_t> rounds(std::clamp<std::size_t>(total / least_repetitions_a_round, 1, most_rounds));
  for (std::size_t i = 0; i < rounds.size(); ++i) rounds[i] = (total + i) / rounds.size();
  return rounds;
}

std::string join_rounds(const std::vector<std::string>& parts, const Provenance& provenance,
                        const std::vector<std::string>& gpu_backends, const std::set<std::string>& left_out) {
  Json joined{{"format", record_format}, {"context", Json::object()}, {"benchmarks", Json::array()}};
  std::vector<Json> benchmarks;
  std::unordered_map<std::string, std::size_t> places;
  for (const std::string& part : parts) {
    Json json = parse_json(part, "a benchmark's output");
    joined["context"] = json["context"];
    for (const Json& run : json["benchmarks"]) {
      if (left_out.contains(run["run_name"].get<std::string>())) continue;
      const auto [place, is_new] = places.try_emplace(run["run_name"].get<std::string>(), benchmarks.size());
      if (is_new) benchmarks.emplace_back();
      benchmarks[place->second].push_back(run);
    }
  }
  joined["context"].update({{"ulpgate", encode(provenance)}, {"gpu_backends", gpu_backends}});

  Json& rows = joined["benchmarks"];
  for (Json& runs : benchmarks) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i].update({{"repetitions", runs.size()}, {"repetition_index", i}});
      rows.push_back(runs[i]);
    }
    if (runs.size() == 1) continue;
    rows.push_back(aggregate(runs, "mean", mean_of));
    rows.push_back(aggregate(runs, "median", median_of));
    rows.push_back(aggregate(runs, "stddev", deviation_of));
  }
  return to_text(joined) + '\n';
}

}  // namespace ulpgate
