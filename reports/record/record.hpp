// The report of a whole run, which report.json holds. It includes the records that it is made of.
#pragma once

#include <ulpgate/reports/record/result.hpp>

namespace ulpgate {

enum class Effort { quick, standard, deep };
constexpr std::array<std::string_view, 3> enum_names(Effort) { return {"quick", "standard", "deep"}; }

/// Accepts a known finding. An empty format, backend, kind or region matches any.
struct Waiver {
  std::string operation;
  std::string number_format;
  std::string backend;
  std::string kind;
  std::string region;
  std::string reason;
  double ceiling = 0;
  ULPGATE_FIELDS(operation, number_format, backend, kind, region, reason, ceiling)
};

/// What made a record.
struct Provenance {
  std::string version;
  std::string commit;
  std::string compiler;
  std::string flags;
  std::string processor;
  std::string gpu;
  std::string date;
  /// The user's own commit and machine, by which a history is ordered and split.
  std::string label;
  std::string machine;
  ULPGATE_FIELDS(version, commit, compiler, flags, processor, gpu, date, label, machine)
};

/// What looks worse than a baseline from another sweep may be new, or only newly seen.
enum class Trend { worse, better, wider_sweep };
constexpr std::array<std::string_view, 3> enum_names(Trend) { return {"worse", "better", "wider-sweep"}; }

/// One difference from a baseline.
struct Change {
  Trend trend = Trend::worse;
  std::string subject;
  std::string detail;
  ULPGATE_FIELDS(trend, subject, detail)
};

/// A range of one quantity or size in which neither the sweep nor a fresh one, kept to it, found a failure.
struct SafeRange {
  /// The title of the result.
  std::string subject;
  std::string quantity;
  double low = 0;
  double high = 0;
  /// Such as "-3 <= x <= 88".
  std::string text;
  /// The part of the realistic inputs that lies in it.
  double realistic_share = 1;
  std::uint64_t fresh_cases = 0;
  /// What to paste: a `require` line for the formula, or a table for ulpgate.toml.
  std::vector<std::string> lines;
  ULPGATE_FIELDS(subject, quantity, low, high, text, realistic_share, fresh_cases, lines)
};

struct Report {
  int format = record_format;
  Status verdict = Status::inconclusive;
  std::uint64_t seed = 1;
  Effort effort = Effort::standard;
  int shard = 1;
  int shards = 1;
  Provenance provenance;
  /// Each budget and domain that the configuration changed, in words.
  std::vector<std::string> configuration;
  std::vector<Waiver> waivers;
  std::vector<std::string> required;
  std::vector<std::string> notes;
  /// What the run was compared with, or empty.
  std::string baseline;
  std::vector<Change> changes;
  std::vector<Result> results;
  /// Checking one takes the kernel and all of its failures, so shards and their merger have none.
  std::vector<SafeRange> safe_ranges;
  ULPGATE_FIELDS(format, verdict, seed, effort, shard, shards, provenance, configuration, waivers, required,
                 notes, baseline, changes, safe_ranges, results)
};

/// This build, this processor and the time, for a record. The GPU is left to whoever opened one.
Provenance current_provenance();

}  // namespace ulpgate
