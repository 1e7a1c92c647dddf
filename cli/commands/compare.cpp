// `ulpgate compare`: fails if a benchmark got slower between two bench.json files.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/bench/compare.hpp>
#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/streams.hpp>

namespace ulpgate {
namespace {

std::string percent(double ratio) { return fmt::format("{:+.1f} %", 100 * (ratio - 1)); }

class Compare {
 public:
  std::vector<Option> options() {
    return {
        {"old", &old_, "", "A Google Benchmark JSON file", true},
        {"new", &new_, "", "Another", true},
        {"--effect", &effect_, "PERCENT", "The least change that counts (default: 5)"},
        {"--cpu-time", &by_processor_, "", "Compare processor time, which a busy machine does not add to"}};
  }

  int run(Context&) const {
    if (!(effect_ > 0)) throw InputError("--effect must be a positive percentage");
    const Clock clock = by_processor_ ? Clock::processor : Clock::wall;
    const Timings before = parse_timings(read_file(old_, size_limit::json), old_, clock);
    const Timings after = parse_timings(read_file(new_, size_limit::json), new_, clock);
    const TimingComparison comparison = compare_timings(before, after, effect_ / 100);

    std::vector<std::vector<std::string>> rows{{"benchmark", "time", "interval", "measured as", "verdict"}};
    for (const PaceChange& change : comparison.changes) {
      rows.push_back({printable(change.name), percent(change.ratio),
                      std::isinf(change.high) ? "needs repetitions"
                                              : percent(change.low) + " to " + percent(change.high),
                      change.relative_to_ceiling ? "ratio to ceiling" : "time",
                      std::string(name_of(change.pace))});
    }
    std::string text = align_columns(rows, "lrrll") + '\n';
    for (const std::string& name : comparison.vanished) text += "vanished: " + printable(name) + '\n';
    for (const std::string& name : comparison.added) text += "new: " + printable(name) + '\n';
    Status verdict = comparison.verdict();
    if (before.hardware != after.hardware) {
      text += fmt::format("the runs are from different hardware:\n  {}\n  {}\n", printable(before.hardware),
                          printable(after.hardware));
      verdict = Status::inconclusive;
    }
    const auto count = [&](Pace pace) {
      return std::ranges::count(comparison.changes, pace, &PaceChange::pace);
    };
    text += fmt::format("{}: {} slower, {} faster, {} the same, {} too noisy to tell\n", name_of(verdict),
                        count(Pace::slower), count(Pace::faster), count(Pace::same), count(Pace::too_noisy));
    print_output(text);
    return exit_status(verdict);
  }

 private:
  std::string old_;
  std::string new_;
  double effect_ = 5;
  bool by_processor_ = false;
};

}  // namespace

Command compare_command() {
  return make_command<Compare>("compare", "Say which benchmarks really got slower",
                               "compare old/bench.json new/bench.json");
}

}  // namespace ulpgate
