// Lays out each backend's value beside the reference's, as a table or as JSON.
#include <ulpgate/cli/support/measurements.hpp>

#include <fmt/format.h>

#include <cmath>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {

std::vector<std::string> named_but_not_called(const Catalog& catalog, const Backends& named,
                                              const std::vector<Measurement>& measurements) {
  std::vector<std::string> names = named.names;
  for (const BackendSource& plugin : named.plugins) names.push_back(plugin.name);
  for (const Measurement& one : measurements) {
    if (one.status == Status::not_run) continue;
    std::erase(names, one.backend);
    if (const Backend* backend = catalog.find_backend(one.backend)) std::erase(names, backend->group);
  }
  return names;
}

std::string measurement_table(const std::string& quantity, const std::string& reference,
                              const std::vector<Measurement>& measurements) {
  std::vector<std::vector<std::string>> rows{{"backend", quantity, "error", "time", "status"},
                                             {"reference", reference}};
  for (const Measurement& one : measurements) {
    const bool has_value = !std::isnan(one.error) || !std::isnan(one.seconds);
    rows.push_back({printable(one.backend), has_value ? fmt::to_string(one.value) : "-",
                    std::isnan(one.error) ? "-" : fmt::format("{:.2g}", one.error),
                    std::isnan(one.seconds) ? "-" : short_number(1e3 * one.seconds) + " ms",
                    std::string(name_of(one.status)) + (one.note.empty() ? "" : ": " + printable(one.note))});
  }
  return align_columns(rows, "llrrl");
}

Json measurement_json(Status verdict, const std::string& reference, double budget,
                      const std::vector<Measurement>& measurements, const std::vector<std::string>& notes) {
  Json values = Json::object();
  for (const Measurement& one : measurements) {
    if (!std::isnan(one.seconds)) values[one.backend] = encode(one.value);
  }
  return {{"format", record_format}, {"verdict", encode(verdict)}, {"reference", reference},
          {"backends", values},      {"budget", encode(budget)},   {"results", encode(measurements)},
          {"notes", encode(notes)}};
}

}  // namespace ulpgate
