// The task in which a worker times one subject at one size.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

inline constexpr const char* bench_task = "bench";

/// One operation in one format, or a whole tree or field, at one size. Each runs in a worker of its own.
struct BenchRequest {
  std::string subject;
  /// Backends that can run here.
  std::vector<BackendSource> sources;
  /// "l2", "dram", or a shape such as "m=64,n=64", whose sizes follow.
  std::string size;
  Sizes shape;
  /// Those of the configuration that apply to the subject, and the findings of a baseline.
  std::vector<Waiver> waivers;
  /// On a GPU, each call finds nothing of its own in the L2 cache.
  bool starts_cold = true;
  /// Where each kernel has a request of its own, only the first does.
  bool has_ceilings = true;
  std::size_t repetitions = 1;
  double seconds = 0.01;
  /// With more than one, a large size is also timed with this many.
  std::size_t threads = 1;
  /// For phylo.tree: a phylo::Problem as a message, or empty for a simulated one.
  std::string problem;
  /// For a formula, which no worker's catalog has.
  std::string declaration;
  /// The text of ulpgate.toml, and the value of --budget if that was given.
  std::string configuration;
  std::vector<double> budget;
  ULPGATE_FIELDS(subject, sources, size, shape, waivers, starts_cold, has_ceilings, repetitions, seconds,
                 threads, problem, declaration, configuration, budget)

  std::string benchmark(const std::string& backend) const { return subject + "/" + backend + "/" + size; }
};

struct BenchRemark {
  std::string benchmark;
  std::string text;
  ULPGATE_FIELDS(benchmark, text)
};

struct BenchReply {
  std::string json;
  /// Each kernel that gets no figure, with what was wrong with its output.
  std::vector<BenchRemark> wrong;
  /// Each that gets one only by a waiver, with its reason.
  std::vector<BenchRemark> excused;
  /// Why some could not be timed at all.
  std::string obstacle;
  ULPGATE_FIELDS(json, wrong, excused, obstacle)
};

/// What can be timed beside the catalog's operations, if it has their family.
inline constexpr std::array<const char*, 2> whole_subjects{"phylo.tree/f64", "stout.smear/f64"};

void add_bench_task(Catalog& catalog);

}  // namespace ulpgate
