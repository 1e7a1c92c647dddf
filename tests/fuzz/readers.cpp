// A libFuzzer target for every reader of users' files. ULPGATE_FUZZ_READER names the one to run.
// A reader may throw InputError; anything else is a fault.
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include <ulpgate/bench/compare.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/files/config.hpp>
#include <ulpgate/engine/files/npy.hpp>
#include <ulpgate/engine/formula/bind.hpp>
#include <ulpgate/properties/common/families.hpp>
#include <ulpgate/readers/gauge/gauge_file.hpp>
#include <ulpgate/readers/models/notation.hpp>
#include <ulpgate/readers/phylo/problem.hpp>
#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/readers/runs/finished_run.hpp>
#include <ulpgate/reference/formula/formula.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

using Bytes = const std::string&;

const Catalog& catalog() {
  static const Catalog built = builtin_catalog();
  return built;
}

std::filesystem::path as_file(Bytes bytes) {
  static const std::filesystem::path file = make_temporary_folder() / "input";
  write_file(file, bytes);
  return file;
}

void read_a_case(Bytes bytes) {
  const SavedCase saved = read_case(as_file(bytes));
  load_case(catalog().operation(saved.operation, saved.number_format), saved, "input");
}

void read_a_report(Bytes bytes) {
  Report report = read_report(as_file(bytes));
  compare_with_baseline(report, Report(report), "input", 2);
  for (const auto write : {html_report, junit_xml, markdown_summary}) write(report);
  terminal_report(report);
}

void read_timings(Bytes bytes) {
  const Timings timings = parse_timings(bytes, "input");
  compare_timings(timings, timings, 0.05);
}

void read_a_field(Bytes bytes) {
  std::istringstream stream(bytes);
  // By the length, so that half of the inputs come with --lattice.
  stout::read_gauge(stream, "input",
                    bytes.size() % 16 < 8 ? std::nullopt : std::optional(stout::Lattice{{2, 1, 1, 1}}));
}

void read_a_configuration(Bytes bytes) {
  Catalog configured{.operations = {catalog().operation("stout.exp", Format::f64)}};
  read_kernels(bytes, "input");
  apply_config(bytes, "input", configured);
}

void read_a_prototype(Bytes bytes) {
  const derived::Prototype prototype(bytes, "input");
  Specification specification{.formula = {"input", "in a, x[n]; out y[n]; y = a * x", "input"}};
  derived::specify(prototype, {}, specification);
  derived::bind(prototype, specification, declare_formula(specification));
}

void read_nexus_with_its_tree(Bytes bytes) {
  const phylo::Alignment alignment = phylo::read_alignment({"input", bytes});
  phylo::make_problem(alignment, phylo::read_tree({"input", bytes}), {});
}

void read_a_model(Bytes bytes) {
  static const phylo::Alignment alignment = phylo::read_alignment({"a", ">a\nACGTR-ACG\n>b\nACGAA-TCY\n"});
  phylo::read_stated_model({"input", bytes}, alignment);
}

const std::map<std::string, void (*)(Bytes)> readers{
    {"alignment", read_nexus_with_its_tree},
    {"case", read_a_case},
    {"config", read_a_configuration},
    {"formula", [](Bytes bytes) { formula::exercise(bytes); }},
    {"gauge", read_a_field},
    {"gzip", [](Bytes bytes) { TextFile::read(as_file(bytes)); }},
    {"library", [](Bytes bytes) { exported_names(as_file(bytes)); }},
    {"model", read_a_model},
    {"npy", [](Bytes bytes) { parse_npy(bytes, "input"); }},
    {"prototype", read_a_prototype},
    {"report", read_a_report},
    {"run", [](Bytes bytes) { phylo::read_run(TextFile("input", bytes), {}); }},
    {"timings", read_timings},
    {"tree", [](Bytes bytes) { phylo::read_tree(TextFile("input", bytes)); }}};

}  // namespace
}  // namespace ulpgate

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto read = ulpgate::readers.at(std::getenv("ULPGATE_FUZZ_READER"));
  try {
    read(std::string(data, data + size));
  } catch (const ulpgate::InputError&) {
    return 0;
  }
  return 0;
}
