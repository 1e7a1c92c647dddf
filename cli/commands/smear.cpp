// `ulpgate smear`: judges each backend's stout smearing of whole gauge fields.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include <ulpgate/cli/support/measurements.hpp>
#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/properties/stout/smear.hpp>
#include <ulpgate/readers/text_file.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

/// One field, and what each backend made of it.
struct Smeared {
  stout::SmearRequest request;
  /// For the results of a report.
  std::string region;
  std::string description;
  std::size_t links = 0;
  stout::ReferencePlaquette reference;
  std::vector<Measurement> measurements;
};

std::vector<std::size_t> parse_extents(const std::string& text) {
  std::vector<std::size_t> extents;
  std::istringstream parts(text + ",");
  for (std::string part; std::getline(parts, part, ',');)
    extents.push_back(parse_count(trimmed(part)).value_or(0));
  if (extents.size() != stout::directions || std::ranges::count(extents, 0) > 0)
    throw InputError("--lattice needs four positive extents, as in 8,8,8,16, and got " + in_quotes(text));
  return extents;
}

class Smear {
 public:
  std::vector<Option> options() {
    using enum Job::Part;
    return joined(
        {{{"--gauge", &request_.file, "FILE", "A NERSC, ILDG or MILC file (default: generated fields)"},
          {"--lattice", &lattice_, "X,Y,Z,T",
           "The extents of a file that does not state them, or of a generated field"},
          {"--start", &start_, "KIND", "Generate only this field: rough, weak or cold (default: all three)",
           false, choices_of<stout::Start>()},
          {"--rho", &request_.rho, "R", "The weight of the staples (default: 0.1)"},
          {"--steps", &request_.steps, "N", "Smearing steps (default: 1)"},
          {"--spatial", &request_.spatial, "", "Smear only the spatial links, with spatial staples"},
          {"--json", &json_, "", "Print JSON instead of tables"}},
         job_.options({backends, config, threads, output})});
  }

  int run(Context& context) {
    const Publisher publisher(job_);
    choose_fields();
    // A narrowed domain is for sweeps. The field's matrices are what they are.
    const Operation as_declared = context.catalog.operation("stout.exp", Format::f64);
    const Subjects subjects(job_, context.catalog, Subjects::Kernels::unbound);
    Run run = publisher.start_run(subjects.configuration);
    const Operation& exponential = context.catalog.operation("stout.exp", Format::f64);
    const Runners runners = subjects.backends.open(context.catalog);
    {
      Progress progress;
      std::vector<Call> generators;
      for (Smeared& field : fields_) smear(field, as_declared, runners, progress, generators);
      sides_ = stout::count_sides(exponential, generators);
      verify(Sweep(exponential, generators), runners, {.threads = request_.threads}, run);
    }
    note_backends(run.report, runners, subjects.config);
    run.report.required = named_but_not_called(context.catalog, subjects.backends, fields_[0].measurements);
    conclude(run);
    for (std::size_t backend = 0; backend < runners.size(); ++backend)
      run.report.results.push_back(plaquette_result(backend));
    run.report.verdict = verdict_of(run.report);
    return publish(publisher, run, context);
  }

 private:
  void choose_fields() {
    if (!(std::abs(request_.rho) <= 1)) throw InputError("--rho must lie between -1 and 1");
    if (!request_.file.empty() && !start_.empty())
      throw InputError("--start generates a field, so leave out --gauge");
    request_.threads = job_.thread_count();
    if (!lattice_.empty()) request_.extents = parse_extents(lattice_);
    if (!request_.file.empty()) {
      fields_.push_back({request_, "the plaquette"});
      return;
    }
    for (const std::string& start : start_.empty() ? choices_of<stout::Start>() : std::vector{start_}) {
      request_.start = chosen<stout::Start>(start);
      fields_.push_back({request_, "the plaquette of the " + start + " field"});
    }
  }

  // Also adds the field's Q to `generators`.
  static void smear(Smeared& field, const Operation& exponential, const Runners& runners, Progress& progress,
                    std::vector<Call>& generators) {
    const stout::SmearRequest& request = field.request;
    stout::GaugeFile gauge = request.load();
    field.description =
        fmt::format("{} sites; {}", fmt::join(gauge.field.lattice.extents, " x "), gauge.description);
    field.links = gauge.field.lattice.sites() * request.smearing().smeared_directions();
    std::ranges::move(stout::field_generators(exponential, gauge.field, request.smearing()),
                      std::back_inserter(generators));
    progress.show("the reference", 0);
    field.reference = stout::reference_plaquette(std::move(gauge.field), request.smearing(), request.threads);
    for (const auto& runner : runners) {
      progress.show(runner->name(), 0.5 + 0.5 * static_cast<double>(field.measurements.size()) /
                                              static_cast<double>(runners.size()));
      field.measurements.push_back(stout::judge_backend(*runner, request, field.reference.after));
    }
  }

  // One result for all fields, since a report has one for each operation and backend.
  Result plaquette_result(std::size_t backend) const {
    const auto result_on = [&](const Smeared& field) {
      return result_of(field.measurements[backend], "stout.smear", field.region, stout::plaquette_budget);
    };
    Result all = result_on(fields_[0]);
    for (const Smeared& field : std::span(fields_).subspan(1)) {
      const Result one = result_on(field);
      all.cases += one.cases;
      all.worst_error = std::max(all.worst_error, one.worst_error);
      all.findings.insert(all.findings.end(), one.findings.begin(), one.findings.end());
      if (one.status == Status::fail) all.status = Status::fail;
    }
    return all;
  }

  int publish(const Publisher& publisher, Run& run, const Context& context) const {
    if (!json_ && !publisher.writes_files()) {
      print_tables();
      return publisher.finish(run, context);
    }
    // The files come first, so that a closed output stream cannot lose them.
    const int status = publisher.finish(run, context, Output::files_only);
    if (json_) {
      print_json(run.report);
    } else {
      print_tables();
      point_replays_at(run.report, context.program, job_.out);
      fmt::print("{}", terminal_report(run.report));
    }
    return status;
  }

  static std::string precision_note(const Smeared& field) {
    return "the reference plaquette is computed in " + field.reference.precision;
  }

  std::string sample_note() const {
    const std::size_t judged = sides_[0].below + sides_[0].on + sides_[0].above;
    std::size_t links = 0;
    for (const Smeared& field : fields_) links += field.links;
    return fmt::format("exp(iQ) is judged in high precision on the first step's Q, for {} {} links",
                       judged == links ? "all" : "an evenly spread sample of " + grouped(judged) + " of the",
                       grouped(links));
  }

  static Json field_json(const Smeared& field, Status verdict, std::vector<std::string> notes) {
    notes.insert(notes.begin(), {field.description, precision_note(field)});
    Json json =
        measurement_json(verdict, field.reference.text, stout::plaquette_budget, field.measurements, notes);
    json["plaquette_before"] = field.reference.before;
    return json;
  }

  void print_json(const Report& report) const {
    std::vector<std::string> notes = report.notes;
    notes.insert(notes.begin(), sample_note());
    Json json = field_json(fields_[0], report.verdict, notes);
    json.update({{"cutoffs", encode(sides_)}, {"exponential", Json::object()}});
    for (const Smeared& field : std::span(fields_).subspan(1))
      json["other_fields"][std::string(name_of(field.request.start))] =
          field_json(field, verdict_of(field.measurements), {});
    for (const Result& result : report.results) {
      if (result.operation != "stout.exp") continue;
      json["exponential"][result.backend] = {{"status", encode(result.status)},
                                             {"cases", result.cases},
                                             {"worst_error", encode(result.worst_error)},
                                             {"budget", result.budget}};
    }
    fmt::print("{}\n", to_text(json));
  }

  void print_tables() const {
    for (const Smeared& field : fields_) {
      fmt::print("{}\nplaquette {:.15f} before {} at rho = {}\n{}\n\n{}\n", field.description,
                 field.reference.before, counted(request_.steps, request_.spatial ? "spatial step" : "step"),
                 request_.rho, precision_note(field),
                 measurement_table("plaquette", field.reference.text, field.measurements));
    }
    std::vector<std::vector<std::string>> rows{{"cut-off", "below", "on", "above"}};
    for (const stout::Sides& one : sides_)
      rows.push_back({one.cutoff, grouped(one.below), grouped(one.on), grouped(one.above)});
    fmt::print("{}\n\n{}\n", sample_note(), align_columns(rows, "lrrr"));
  }

  stout::SmearRequest request_;
  std::string lattice_;
  std::string start_;
  bool json_ = false;
  Job job_;
  std::vector<Smeared> fields_;
  std::vector<stout::Sides> sides_;
};

}  // namespace

Command smear_command() {
  return make_command<Smear>("smear", "Judge stout smearing on a whole gauge field",
                             "smear --gauge config.lime --rho 0.1 --steps 4");
}

}  // namespace ulpgate
