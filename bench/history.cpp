// Gathers each machine's runs into series, and marks where one run differs from the one before.
#include <ulpgate/bench/compare.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/plot.hpp>

namespace ulpgate {
namespace {

// What is marked as a step: the defaults of --factor and of --effect.
constexpr double error_step = 2;
constexpr double speed_step = 0.05;

std::string machine_of(const Provenance& made) {
  return made.machine.empty() ? made.processor : made.machine;
}
std::string label_of(const Provenance& made) {
  return made.label.empty() ? made.date.substr(0, 10) : made.label;
}

// What a plot shows is named even where the comparison of two runs finds no step. `levels` has each
// benchmark's time when it was last named.
std::string step_in_speed(const Timing& timing, const PaceChange* change,
                          std::map<std::string, double>& levels) {
  double& level = levels.try_emplace(timing.name, timing.median()).first->second;
  const double ratio = timing.median() / level;
  const bool is_a_step = change != nullptr && (change->pace == Pace::slower || change->pace == Pace::faster);
  if (!is_a_step && std::abs(std::log(ratio)) <= 2 * speed_step) return "";
  level = timing.median();
  if (is_a_step)
    return fmt::format("{}, time {:+.0f} %{}", name_of(change->pace), 100 * (change->ratio - 1),
                       change->relative_to_ceiling ? " beside its ceiling" : "");
  const char* doubt = change == nullptr || change->pace == Pace::too_noisy
                          ? "but the runs are too noisy to tell"
                      : change->relative_to_ceiling ? "in small steps or together with its ceiling"
                                                    : "in small steps or in its slower repetitions";
  return fmt::format("time {:+.0f} %, {}", 100 * (ratio - 1), doubt);
}

constexpr const char* error_title = "worst finite error";

// The plots of one machine, by operation and format, and then by title.
class History {
 public:
  void add_errors(const std::vector<const Report*>& reports) {
    std::map<std::string, double> last;
    for (std::size_t run = 0; run < reports.size(); ++run) {
      for (const Result& result : reports[run]->results) {
        if (result.status == Status::not_run) continue;
        const std::string subject = operation_key_of(result);
        const double error = latest_error_[{subject, result.backend}] =
            std::max(result.worst_error, least_plotted_error);
        const auto [before, is_first] = last.try_emplace(title_of(result), error);
        const bool stepped =
            std::max(error, before->second) > error_step * std::max(1.0, std::min(error, before->second));
        const std::string step =
            fmt::format("error {} to {}", short_number(before->second), short_number(error));
        add_point(subject, error_title, result.backend, reports, run, error, stepped ? step : "");
        // A kernel with a known overflow would otherwise have no curve.
        if (const double finite = result.finite_worst.error; std::isinf(error) && finite > 0)
          add_point(subject, error_title, result.backend, reports, run, finite, "");
        before->second = error;
      }
    }
  }

  void add_speeds(const std::vector<const Timings*>& runs) {
    std::map<std::string, double> levels;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const TimingComparison comparison =
          run == 0 ? TimingComparison() : compare_timings(*runs[run - 1], *runs[run], speed_step);
      std::map<std::string_view, const PaceChange*> changes;
      for (const PaceChange& change : comparison.changes) changes[change.name] = &change;
      for (const Timing& timing : runs[run]->all) {
        const BenchName name(timing.name);
        const bool ours = !name.subject.empty();
        add_point(ours ? name.subject : timing.name,
                  ours ? "items a second, " + name.size : "iterations a second",
                  ours ? name.backend : "speed", runs, run, 1 / timing.median(),
                  name.is_ceiling() ? "" : step_in_speed(timing, changes[timing.name], levels));
        if (name.size == "l2" || !latest_speed_.contains({name.subject, name.backend}))
          latest_speed_[{name.subject, name.backend}] = 1 / timing.median();
      }
    }
  }

  void write(Tag body) {
    for (const auto& [key, speed] : latest_speed_) {
      const auto error = latest_error_.find(key);
      if (error == latest_error_.end() || !std::isfinite(error->second)) continue;
      plots_[key.first]["worst error against speed"].series.push_back(
          {key.second, colour_of(key.second), {{speed, error->second}}, false});
    }
    const Tag list = body.add("ul");
    for (const std::string& step : steps_) list.add_text("li", step);
    if (steps_.empty()) list.add_text("li", "No step in speed or in error.");
    for (auto& [subject, plots] : plots_) {
      body.add_text("h3", subject);
      const Tag row = body.add("div", {{"class", "plots"}});
      for (auto& [title, plot] : plots) {
        if (plot.x.categories.empty())
          plot.x = decades_around("items a second, at the latest run", plot.series, &Point::x, HUGE_VAL, 0);
        const bool is_empty =
            std::ranges::all_of(plot.series, [](const Series& one) { return one.points.empty(); });
        plot.y = decades_around(title, plot.series, &Point::y, is_empty ? 1 : HUGE_VAL, 0);
        draw(plot, row);
      }
    }
  }

 private:
  std::size_t colour_of(const std::string& backend) {
    return colours_.try_emplace(backend, colours_.size()).first->second;
  }

  template <class Run>
  void add_point(const std::string& subject, const std::string& title, const std::string& backend,
                 const std::vector<const Run*>& runs, std::size_t run, double value,
                 const std::string& step) {
    Plot& plot = plots_[subject][title];
    plot.x.label = "run";
    for (std::size_t i = plot.x.categories.size(); i < runs.size(); ++i)
      plot.x.categories.push_back(label_of(runs[i]->provenance));
    const auto [place, is_new] = series_places_.try_emplace({&plot, backend}, plot.series.size());
    if (is_new) plot.series.push_back({backend, colour_of(backend)});
    if (std::isfinite(value)) {
      plot.series[place->second].points.push_back({static_cast<double>(run), value});
    } else if (step.empty()) {
      plot.marks.push_back({static_cast<double>(run), backend + ": infinite"});
    }
    if (step.empty()) return;
    plot.marks.push_back({static_cast<double>(run), backend + ": " + step});
    steps_.push_back(
        fmt::format("{}: {} {} ({}): {}", plot.x.categories[run], subject, backend, title, step));
  }

  using Key = std::pair<std::string, std::string>;
  std::map<std::string, std::map<std::string, Plot>> plots_;
  std::map<std::pair<const Plot*, std::string>, std::size_t> series_places_;
  std::map<std::string, std::size_t> colours_;
  std::map<Key, double> latest_error_, latest_speed_;
  std::vector<std::string> steps_;
};

template <class Run>
std::vector<const Run*> runs_on(const std::string& machine, const std::vector<Run>& runs) {
  std::vector<const Run*> own;
  for (const Run& run : runs) {
    if (machine_of(run.provenance) == machine) own.push_back(&run);
  }
  std::ranges::stable_sort(own, {}, [](const Run* run) { return run->provenance.date; });
  return own;
}

}  // namespace

std::string history_page(const std::vector<Report>& reports, const std::vector<Timings>& timings) {
  std::set<std::string> machines;
  for (const Report& report : reports) machines.insert(machine_of(report.provenance));
  for (const Timings& run : timings) machines.insert(machine_of(run.provenance));
  const Page page("ulpgate: history");
  page.body().add_text("h1", "ulpgate: history");
  page.body().add_text("p", counted(reports.size(), "accuracy record") + " and " +
                                counted(timings.size(), "benchmark record") + ".");
  for (const std::string& machine : machines) {
    page.body().add_text("h2", machine.empty() ? "An unnamed machine" : machine);
    History history;
    history.add_errors(runs_on(machine, reports));
    history.add_speeds(runs_on(machine, timings));
    history.write(page.body());
  }
  return page.text();
}

}  // namespace ulpgate
