// Gathers the results of each operation, and cuts the page's plots loose from its style.
#include <ulpgate/reports/writers/figures.hpp>

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/accuracy_table.hpp>
#include <ulpgate/reports/writers/error_plots.hpp>
#include <ulpgate/reports/writers/ownership.hpp>

namespace ulpgate {
namespace {

void tell_namesakes_apart(std::vector<Report>& reports, const std::vector<std::string>& origins) {
  std::multiset<std::string> titles;
  std::multiset<std::string> labels;
  for (Report& report : reports) {
    std::erase_if(report.results, [](const Result& result) { return result.status == Status::not_run; });
    for (const Result& result : report.results) titles.insert(title_of(result));
    labels.insert(report.provenance.label);
  }
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const std::string& label = reports[i].provenance.label;
    for (Result& result : reports[i].results) {
      if (titles.count(title_of(result)) > 1)
        result.backend += " (" + (label.empty() || labels.count(label) > 1 ? origins[i] : label) + ")";
    }
  }
}

// Inkscape and the converters to PDF know neither var(--name,colour) nor the font system-ui.
void use_plain_style(pugi::xml_node element) {
  std::string style = element.attribute("style").value();
  for (std::size_t at = 0; (at = style.find("var(", at)) != std::string::npos;) {
    style.erase(style.find(')', at), 1);
    style.erase(at, style.find(',', at) + 1 - at);
  }
  element.attribute("style") = style.c_str();
}

std::string as_a_file(pugi::xml_node svg) {
  svg.insert_attribute_after("class", svg.attribute("xmlns")) = "ulpgate";
  svg.attribute("style") = "font-size:11px;font-family:Helvetica,Arial,sans-serif;background:#fff";
  for (const pugi::xml_node element : svg.children()) use_plain_style(element);
  std::ostringstream text;
  svg.print(text, "", pugi::format_raw);
  return text.str() + '\n';
}

}  // namespace

std::vector<FigureFile> figure_files(std::vector<Report> reports, const std::vector<std::string>& origins) {
  tell_namesakes_apart(reports, origins);
  std::vector<Rivals> operations;
  std::map<std::string, std::size_t> places;
  for (const Report& report : reports) {
    for (const Result& result : report.results) {
      const auto [place, is_new] = places.try_emplace(operation_key_of(result), operations.size());
      (is_new ? operations.emplace_back() : operations[place->second]).push_back(&result);
    }
  }
  std::vector<FigureFile> files{{file_name::accuracy_csv, accuracy_csv(operations)},
                                {file_name::accuracy_tex, accuracy_tex(operations)}};
  std::map<std::string, int> uses;
  for (const Rivals& results : operations) {
    std::vector<std::string> backends;
    for (const Result* result : results) backends.push_back(result->backend);
    pugi::xml_document plots;
    draw_error_plots(results, backends, Tag(plots));
    for (const pugi::xml_node svg : plots.children()) {
      std::string stem =
          fmt::format("{}-{}-{}", slug(results[0]->operation), name_of(results[0]->number_format),
                      slug(svg.attribute("data-topic").value()));
      if (stem.ends_with('-')) stem.pop_back();
      if (const int copy = ++uses[stem]; copy > 1) stem += fmt::format("~{}", copy);
      files.push_back({fmt::format("{}/{}.svg", file_name::figures, stem), as_a_file(svg)});
    }
  }
  return files;
}

}  // namespace ulpgate
