// What the client needs to know of the gate's files, so that it need not understand formulas or verdicts.
// Each function returns JSON that lasts until the thread's next call: {"value": ...} or {"error": "..."}.
#include <fmt/format.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/support/numbers.hpp>
#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/record/shortage.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/output_folder.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

template <class Work>
const char* reply_with(Work work) {
  thread_local std::string reply;
  try {
    reply = to_text({{"value", work()}});
  } catch (const std::exception& error) {
    reply = to_text({{"error", message_of(error)}});
  }
  return reply.c_str();
}

/// Given an input's elements, as a kernel would see them.
using TakeBytes = void (*)(const std::byte* bytes, std::size_t count);

Json inputs_of(SavedCase saved, const Operation& operation, const fs::path& file, TakeBytes take) {
  const std::vector<NamedNumber> strides = std::exchange(saved.strides, {});
  const Call call = written_out(operation, parse_case(operation, saved, file));
  Json described{{"sizes", Json::object()},
                 {"strides", Json::object()},
                 {"inputs", Json::object()},
                 {"times", saved.times}};
  for (std::size_t i = 0; i < operation.sizes.size(); ++i)
    described["sizes"][operation.sizes[i].name] = call.whole_sizes()[i];
  for (const NamedNumber& stride : strides) described["strides"][stride.name] = stride.value;
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const ArraySpec& array = operation[id];
    const auto shape_at = [&](const Sizes& sizes) {
      std::vector<std::size_t> shape = array.extents(sizes);
      shape.resize(array.rank());
      return shape;
    };
    described["inputs"][array.name] = {{"element", type_name(array)},
                                       {"shape", shape_at(call.sizes)},
                                       {"whole_shape", shape_at(call.whole_sizes())}};
    std::vector<std::byte> bytes(call[id].size() * size_of(array.element));
    store_elements(array.element, call[id], bytes.data());
    store_remainders(call.column(id).remainders, bytes.data());
    take(bytes.data(), bytes.size());
  }
  return described;
}

Json calls_of(const fs::path& file, TakeBytes take) {
  const SavedCase saved = read_case(file);
  if (saved.formula.empty()) throw InputError(file, "is not a formula's case");
  Specification specification{{saved.operation, saved.formula, file}, saved.number_format};
  for (const SavedArray& input : saved.inputs) specification.arrays.push_back({input.name, input.element});
  Operation operation(saved.operation, saved.number_format);
  const derived::Signature signature(specification, operation);
  Json calls = Json::array();
  for (const SavedCase& earlier : saved.earlier_calls)
    calls.push_back(inputs_of(earlier, operation, file, take));
  calls.push_back(inputs_of(saved, operation, file, take));
  return {{"operation", saved.operation},
          {"format", name_of(saved.number_format)},
          {"formula", saved.formula},
          {"recurrence", name_of(saved.recurrence)},
          {"calls", calls}};
}

void add_run(const std::string& test, const fs::path& folder, Report& all) {
  if (!fs::exists(folder / file_name::report)) {
    all.notes.push_back(test + ": it ended without a verdict");
    if (all.verdict == Status::pass) all.verdict = Status::inconclusive;
    return;
  }
  Report report = read_report(folder);
  if (all.results.empty())
    std::tie(all.seed, all.effort, all.provenance) = std::tie(report.seed, report.effort, report.provenance);
  if (!report.provenance.gpu.empty()) all.provenance.gpu = report.provenance.gpu;
  if (report.seed != all.seed || report.effort != all.effort)
    report.notes.push_back(fmt::format("seed {}, {} effort", report.seed, name_of(report.effort)));
  if (!report.baseline.empty())
    report.notes.push_back(fmt::format("against {}: {}", report.baseline, name_of(report.verdict)));
  for (const std::string& note : report.notes) all.notes.push_back(fmt::format("{}: {}", test, note));
  for (const std::string& change : report.configuration)
    all.configuration.push_back(fmt::format("{}: {}", test, change));
  for (Result& result : report.results) {
    const std::string title = title_of(result);
    result.backend = test;
    for (SafeRange range : report.safe_ranges) {
      if (std::exchange(range.subject, title_of(result)) == title)
        all.safe_ranges.push_back(std::move(range));
    }
    for_each_case(result, [&](Finding& finding) {
      if (!finding.case_.empty()) finding.saved = read_case(folder / finding.case_);
    });
    all.results.push_back(std::move(result));
  }
  // Each run has been judged already, perhaps against a baseline, so the worst verdict stands.
  if (all.verdict != Status::fail && report.verdict != Status::pass) all.verdict = report.verdict;
}

}  // namespace

/// Describes each call of a case file, the earlier ones first, and hands over their inputs in the same order.
extern "C" const char* ulpgate_read_case(const char* file, TakeBytes take) {
  return reply_with([=] { return calls_of(file, take); });
}

/// Whether a formula's values can be had on a call whose sizes the user names. They are an object by name.
extern "C" const char* ulpgate_can_follow(const char* formula, const char* shape) {
  return reply_with([=] {
    const Operation operation = declare_formula({.formula = {"reference", formula, "formula"}});
    const Json named = parse_json(shape, "a shape");
    Sizes sizes;
    for (const SizeSpec& size : operation.sizes) sizes.push_back(named.at(size.name));
    return Json(listing_for(operation, sizes, allowance_of_a_named_shape).has_value());
  });
}

/// A result's reach, as every report words it.
extern "C" const char* ulpgate_word_reach(const char* reach) {
  return reply_with([=] { return remark_on_reach(decode<Reach>(parse_json(reach, "a reach"), "a reach")); });
}

/// An object from each element's name to the one that NumPy, PyTorch and JAX share.
extern "C" const char* ulpgate_type_names() {
  return reply_with([] {
    Json names;
    for (const NumberType& type : number_types) names[std::string(type.name)] = type.numpy_name;
    for (const char* name : {"complex64", "complex128"}) names[name] = name;
    return names;
  });
}

/// Writes one report of many runs, which are given as an object from each test's name to its folder.
extern "C" const char* ulpgate_gather(const char* runs, const char* out) {
  return reply_with([=] {
    const OutputFolder folder(out);
    const Json folders = parse_json(runs, "the runs");
    Run run{{.verdict = folders.empty() ? Status::inconclusive : Status::pass}};
    for (const auto& item : folders.items()) add_run(item.key(), item.value().get<std::string>(), run.report);
    folder.write(run, "ulpgate");
    return Json(name_of(run.report.verdict));
  });
}

}  // namespace ulpgate
