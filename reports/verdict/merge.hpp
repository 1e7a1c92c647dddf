// Adds up partial results. Threads and shards go through the same functions, and no sum depends on order.
#pragma once

#include <map>

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// For each region, a hash of each case that came from it.
using Fingerprints = std::vector<std::vector<std::uint64_t>>;

/// A report, with what it takes to count distinct cases across shards.
struct Run {
  Report report;
  /// By operation and format, as in "stout.exp/f32".
  std::map<std::string, Fingerprints> fingerprints;
};

/// Counts `finding` in with the one of the same kind and origin. If it is now the worst of those,
/// returns where it is kept.
Finding* add_finding(std::vector<Finding>& findings, Finding finding);

/// Counts `other` in with `finding`, and keeps the worse case. Returns whether that is `other`'s.
bool merge_into(Finding& finding, Finding other);
/// Takes the worst case of `other` if that is worse, or if `result` has no case yet.
void keep_worst_case(Result& result, const Result& other);
void merge_into(Result& result, const Result& other);
void merge_into(Invariance& invariance, const Invariance& other);
void merge_into(Reach& reach, const Reach& other);
void merge_into(RoundingFigures& figures, const RoundingFigures& other);
void merge_into(Share& share, const Share& other);
void merge_into(Fingerprints& fingerprints, const Fingerprints& other);

/// The run that all shards of one sweep make together, not yet concluded.
/// Throws InputError, using `names`, if any is missing, repeated or from another sweep.
Run merge_shards(std::vector<Run> shards, const std::vector<std::string>& names);

double mean_of(const PoolResult& pool);

/// Whether every input was tried, and none was left undecided.
bool is_decided(const Enumeration& enumeration);
/// Whether every input of the domain was tried, and has a defined result and a bound.
bool is_judged_throughout(const Enumeration& enumeration);

/// Keeps the worse case, and of two equal ones the earlier.
void note_worst(Enumeration& enumeration, double error, std::uint64_t index);
void merge_into(Enumeration& enumeration, const Enumeration& other);

/// Sorts the failing ranges, and joins those with little between them until at most `most` are left.
void join_ranges(Enumeration& enumeration, std::size_t most);

}  // namespace ulpgate
