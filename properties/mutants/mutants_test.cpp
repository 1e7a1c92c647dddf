// Each mutant is truly wrong, every operation has one, and the sound kernels pass.
#include <algorithm>

#include <ulpgate/properties/mutants/mutants.hpp>

#include <gtest/gtest.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/run/verify.hpp>
#include <ulpgate/properties/common/testing/subjects.hpp>
#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate::mutants {
namespace {

using subjects::catalog;

// A case whose items repeat up to `count`.
struct Proof {
  std::size_t count = 0;
  SavedCase case_;
  ULPGATE_FIELDS(count, case_)
};

TEST(Mutants, EachHasAStoredInputThatOnlyTheSoundKernelPasses) {
  const auto proofs =
      decode<std::vector<Proof>>(read_record(MUTANT_PROOFS, "proofs", "the proofs")["proofs"], "proofs");
  for (const Backend& backend : catalog().backends) {
    if (backend.group != mutant_group) continue;
    SCOPED_TRACE(backend.name);
    const auto proof =
        std::ranges::find(proofs, backend.name, [](const Proof& one) { return one.case_.backend; });
    ASSERT_NE(proof, proofs.end());
    const Operation& operation = catalog().operation(proof->case_.operation, proof->case_.number_format);
    const Call call = repeat_items(operation, load_case(operation, proof->case_, "proofs"), proof->count);
    ulpgate::Run run;
    verify(Sweep(operation, {call}),
           open_runners(catalog(), {sound_backend, backend.name}, {}, {.timeout = 2}),
           replay_options(operation, proof->case_.kind), run);
    ASSERT_EQ(run.report.results.size(), 2U);
    for (const Result& result : run.report.results)
      EXPECT_EQ(result.findings.empty(), result.backend == sound_backend);
  }
}

TEST(Mutants, CoverEveryOperationAndFormat) {
  EXPECT_GE(std::ranges::count(catalog().backends, mutant_group, &Backend::group), 60);
  for (const Operation& operation : catalog().operations) {
    const auto mutates_it = [&](const Backend& backend) {
      return backend.group == mutant_group && backend.kernels.contains(operation.key());
    };
    EXPECT_TRUE(std::ranges::any_of(catalog().backends, mutates_it)) << operation.key();
  }
}

// Shrinking could break what ties inputs together, or make values so alike that their rounding is one-sided.
TEST(Mutants, NoShrunkCaseFailsTheSoundKernel) {
  const bool takes_all = std::getenv("ULPGATE_DEEP_TESTS") != nullptr;
  std::size_t replayed = 0;
  for (const Backend& backend : catalog().backends) {
    if (backend.group != mutant_group) continue;
    const Operation& operation = *catalog().select({backend.kernels.begin()->first})[0];
    if (!takes_all && operation.name != "phylo.pmatrix" && operation.name != "clover.pack_blocks") continue;
    const Report report = verify({&operation}, open_runners(catalog(), {backend.name}, {}, {.timeout = 2}),
                                 {.effort = Effort::quick, .explains = false});
    for (const Finding& finding : report.results.at(0).findings) {
      ulpgate::Run run;
      verify(Sweep(operation, {load_case(operation, finding.saved, "a case")}),
             open_runners(catalog(), {sound_backend}, {}, {}), replay_options(operation, finding.kind), run);
      EXPECT_TRUE(run.report.results.at(0).findings.empty()) << backend.name << " in " << finding.region;
      ++replayed;
    }
  }
  EXPECT_GE(replayed, 4U);
}

// A false alarm is as much a fault as a miss.
TEST(Mutants, TheTextbookKernelsPass) {
  const Effort effort = std::getenv("ULPGATE_DEEP_TESTS") != nullptr ? Effort::standard : Effort::quick;
  const Report report =
      verify(catalog().select({}), open_runners(catalog(), {sound_backend}, {}, {}), {.effort = effort});
  EXPECT_EQ(report.results.size(), catalog().operations.size());
  EXPECT_EQ(report.verdict, Status::pass) << terminal_report(report);
}

}  // namespace
}  // namespace ulpgate::mutants
