// Reads what a Python kernel's file says in a prototype's place, and makes a specification of it.
#include <ulpgate/cli/support/kernels.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>

#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/python_reference.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

// A kernel that compiles for this many similar shapes in a row compiles for each. torch.compile takes up to
// three to see that the sizes vary.
constexpr std::size_t telling_shapes = 5;
constexpr std::size_t largest_probed_octave = 128;
constexpr double most_probed_values = 0x1p18;

struct PythonArray {
  std::string name;
  /// Empty for the formula's own.
  std::string type;
  /// It may be any view, or have gaps only between the entries of its first axis.
  bool is_strided = false;
  bool has_row_gaps = false;
  bool is_fixed = false;
  double value = 0;
  ULPGATE_FIELDS(name, type, is_strided, has_row_gaps, is_fixed, value)
};

/// What `kernel_record` in ulpgate/_job.py writes.
struct PythonKernel {
  /// Starts a worker, once the file's name is added to it.
  std::vector<std::string> command;
  /// The process that waits for the result.
  int client = 0;
  std::size_t most_workers = 1;
  /// The most distinct shapes in a sweep, or 0 for no limit.
  std::size_t most_shapes = 0;
  /// That limit holds only if the kernel is seen to compile for each shape.
  bool probes_compiling = false;
  double timeout = WorkerOptions().timeout;
  /// The same for every array that has an axis.
  bool is_strided = false;
  bool has_row_gaps = false;
  /// Its framework's steps count bytes.
  bool has_byte_steps = false;
  bool is_on_gpu = false;
  std::vector<PythonArray> arrays;
  std::vector<SizeChoice> sizes;
  RunningReference reference;
  /// What the report should say of how the formula came about.
  std::vector<std::string> notes;
  ULPGATE_FIELDS(command, client, most_workers, most_shapes, probes_compiling, timeout, is_strided,
                 has_row_gaps, has_byte_steps, is_on_gpu, arrays, sizes, reference, notes)
};

// With no format a formula is declared in f64 and then in f32, and the latter is meant.
Operation& declare_one(const KernelEntry& kernel, Formulas& formulas, Catalog& catalog) {
  const std::string filter = kernel.operations.size() == 1 ? kernel.operations[0] : "";
  if (!filter.empty()) formulas.declare(filter);
  const std::vector<const Operation*> named = catalog.select(kernel.operations);
  if (filter.empty() || named.front()->name != named.back()->name || named.back()->formula.empty())
    throw InputError("a Python kernel needs exactly one formula: its text, or a name such as nn.softmax");
  return *std::ranges::find(catalog.operations, named.back(), [](const Operation& one) { return &one; });
}

void require_name(const char* what, const std::string& name, const std::vector<std::string>& known) {
  if (std::ranges::count(known, name) == 0)
    throw InputError(
        fmt::format("the formula has no {} '{}'; it has {}", what, name, fmt::join(known, ", ")));
}

ArrayChoice choice_for(const formula::Array& array, const PythonArray& given, Format format,
                       bool has_byte_steps) {
  Element element = array.type.empty() ? working_element(format) : derived::element_named(array.type);
  if (!given.type.empty()) {
    const std::string of_a_part = given.type == "complex64"    ? "f32"
                                  : given.type == "complex128" ? "f64"
                                                               : given.type;
    element = working_element(format_in("/" + (array.is_complex ? of_a_part : given.type)).value());
    if (is_floating(element) == array.integer)
      throw InputError(
          fmt::format("'{}' cannot be {}; change its type in the formula", array.name, given.type));
  } else if (given.is_fixed && array.type.empty() && is_narrow(element)) {
    // The kernel may have the constant in its source, where it is not rounded to 16 bits.
    element = Element::f32;
  }
  if (given.is_fixed && (array.role != formula::Role::in || !array.axes.empty() || array.is_complex))
    throw InputError(fmt::format("'{}' is not a single real input, so it cannot be a constant", array.name));
  return {.name = array.name,
          .element = element,
          .is_strided = (given.is_strided || given.has_row_gaps) && !array.axes.empty(),
          .is_fixed = given.is_fixed,
          .value = given.value,
          .strided_axes = given.is_strided ? std::max<std::size_t>(array.axes.size(), 1) : 1,
          .may_broadcast = given.is_strided,
          .may_be_a_field = given.is_strided && has_byte_steps};
}

void choose_arrays(const PythonKernel& python, const formula::Formula& formula, Specification& specification,
                   std::vector<std::string>& notes) {
  std::vector<std::string> names;
  for (const formula::Array& array : formula.arrays()) {
    names.push_back(array.name);
    const auto listed = std::ranges::find(python.arrays, array.name, &PythonArray::name);
    if (listed == python.arrays.end() && !python.is_strided && !python.has_row_gaps) continue;
    PythonArray given = listed == python.arrays.end() ? PythonArray() : *listed;
    given.is_strided |= python.is_strided;
    given.has_row_gaps |= python.has_row_gaps;
    specification.arrays.push_back(choice_for(array, given, specification.format, python.has_byte_steps));
    if (given.is_fixed) notes.push_back(fmt::format("{} is always {}", array.name, given.value));
  }
  for (const PythonArray& array : python.arrays) require_name("array", array.name, names);
}

void choose_sizes(const PythonKernel& python, const formula::Formula& formula, Specification& specification,
                  std::vector<std::string>& notes) {
  for (const SizeChoice& size : python.sizes) {
    require_name("size", size.name, formula.sizes());
    specification.sizes.push_back({size.name, size.least, size.most, size.most != SizeSpec::unlimited});
    notes.push_back(size.least == size.most ? fmt::format("{} is always {}", size.name, size.least)
                    : size.most == SizeSpec::unlimited
                        ? fmt::format("{} is at least {}", size.name, size.least)
                        : fmt::format("{} is from {} to {}", size.name, size.least, size.most));
  }
}

// Otherwise a formula that gives every array a type would pass under the name of any format.
void require_format_in_use(const Operation& operation) {
  if (std::ranges::count(operation.arrays, working_element(operation.format), &ArraySpec::element) == 0)
    throw InputError(fmt::format("the format is {}, and no array has that type", name_of(operation.format)));
}

// Odd sizes between the same two powers of two, which no compiler that merely specialises tells apart.
std::set<Sizes> similar_shapes(const Operation& operation) {
  // Fixed sizes may give even the smallest call many values.
  const double most_values =
      most_probed_values + 2 * telling_shapes * values_in(operation, equal_sizes(operation, 1));
  std::set<Sizes> shapes;
  for (std::size_t octave = largest_probed_octave; octave > 0 && shapes.size() < telling_shapes;
       octave /= 2) {
    if (values_in(operation, equal_sizes(operation, 2 * octave)) > most_values) continue;
    const std::size_t step = std::max<std::size_t>(octave / 8, 2);
    std::set<Sizes> own;
    for (std::size_t i = 0; i < telling_shapes; ++i) {
      Sizes sizes;
      for (const SizeSpec& size : operation.sizes) {
        // Counted from the least, where a size cannot be as small as the octave.
        sizes.push_back(std::min((size.least > octave ? size.least : octave) + 1 + i * step, size.most));
      }
      if (const auto valid = valid_sizes_near(operation, sizes, 0)) own.insert(*valid);
    }
    if (own.size() > shapes.size()) shapes = std::move(own);
  }
  return shapes;
}

// It counts compilations and reads no clock, so every run decides alike. Its worker is its own, so that the
// sweep's has made no call.
bool compiles_for_each_shape(const Catalog& catalog, const Operation& operation, const BackendSource& source,
                             double timeout) {
  const std::unique_ptr<Runner> runner = open_worker_runner(catalog, source, {.timeout = timeout});
  if (!runner->info().obstacle.empty()) return false;
  const Sweep sweep(operation, 1, Effort::quick);
  std::size_t shapes = 0;
  for (const Sizes& sizes : similar_shapes(operation)) {
    if (!fits_in_memory(operation, sizes, 1)) continue;
    const Batch batch = sweep.make(sweep.plan_sample(sweep.realistic_region(), sizes, 1, 0));
    if (batch.is_void) continue;
    const std::size_t before = runner->calls_that_compiled();
    const Outcome outcome = runner->call(operation, batch.call, {.brief = true});
    if (runner->calls_that_compiled() == before) return false;
    ++shapes;
    if (outcome.lost_worker) break;
  }
  return shapes > 1;
}

}  // namespace

bool is_python_kernel(const std::string& library) { return library.ends_with(".pykernel"); }

BackendSource bind_python_kernel(const KernelEntry& kernel, Formulas& formulas, Catalog& catalog,
                                 std::vector<std::string>& notes) {
  const auto python =
      decode<PythonKernel>(read_record(kernel.library, "command", "a Python kernel"), kernel.library);
  if (python.command.empty() || python.most_workers == 0)
    throw InputError(kernel.library, "starts no worker");
  // The client starts the gate in a session of its own, which no signal to the client would reach.
  if (getppid() == python.client) prctl(PR_SET_PDEATHSIG, SIGKILL);
  Progress::write_to(std::filesystem::path(kernel.library).replace_filename("progress"));

  Operation& operation = declare_one(kernel, formulas, catalog);
  Specification specification =
      specification_for(from_message<Specification>(operation.declaration).formula, kernel.terms);
  specification.format = operation.format;
  const formula::Formula formula = derived::formula_of(specification.formula);
  specification.is_on_gpu = python.is_on_gpu;
  std::ranges::copy(python.notes, std::back_inserter(notes));
  choose_arrays(python, formula, specification, notes);
  choose_sizes(python, formula, specification, notes);
  // Only its own older build and its peers may share the operation.
  const bool is_declared = to_message(specification) == operation.declaration;
  const bool is_second_build = !operation.backends.empty();
  if (is_second_build && !is_declared) throw InputError("a Python kernel is judged in a run of its own");
  if (!is_declared) operation = declare_formula(specification);
  require_format_in_use(operation);
  for (const ArraySpec& array : operation.arrays) {
    if (array.is_complex && is_narrow(array.element))
      throw InputError(fmt::format("'{}' is complex, so in Python its parts must be f32 or f64", array.name));
  }
  if (std::ranges::count(operation.backends, kernel.name) == 0) operation.backends.push_back(kernel.name);

  BackendSource source{.name = kernel.name,
                       .library = kernel.library,
                       .bindings = {{.operation = operation.key()}},
                       .terms = kernel.terms,
                       .interpreter = python.command,
                       .declaration = operation.declaration,
                       .most_workers = python.most_workers};
  if (!python.reference.library.empty() && !is_second_build)
    use_running_reference(python.reference, source, catalog, operation);
  // The first of two builds decides for both, since they share one sweep.
  if (python.most_shapes > 0 && !is_second_build &&
      (!python.probes_compiling || compiles_for_each_shape(catalog, operation, source, python.timeout))) {
    operation.most_shapes = python.most_shapes;
    notes.push_back(fmt::format(
        "the sweep was held to {} shapes, since {}; shapes=\"all\" tries every one", python.most_shapes,
        python.probes_compiling ? "the kernel compiles for each" : "each may be compiled"));
  }
  return source;
}

}  // namespace ulpgate
