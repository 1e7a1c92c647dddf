// Makes an interpreter a worker: the engine's own code serves the gate and keeps the guards, and calls back
// into Python where it would call a library's function. ulpgate/_worker.py is the other side.
#include <link.h>
#include <sys/resource.h>

#include <cstring>

#include <ulpgate/bench/watch.hpp>
#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/engine/gpu/driver_device.hpp>
#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

/// Given the signature as JSON. Returns why the kernel cannot be loaded, or null.
using OpenKernel = const char* (*)(const char* signature);
/// Given the sizes, and then each array's address, extents and steps in bytes; the stream to make current, or
/// null; which configuration to call; and whether to hand the calls to `ulpgate_time`. Returns 0, or 1 after
/// `ulpgate_explain`.
using CallKernel = int (*)(const std::int64_t* words, std::size_t count, void* stream,
                           std::uint64_t configuration, bool is_timed);
/// Calls the kernel so many times.
using RepeatKernel = void (*)(std::size_t count);

std::atomic<Blackboard*> board = nullptr;
// Set while a run is timed. It leaves out what it takes to lay out the arguments and to store the results.
const TimeCalls* time_calls = nullptr;
// No exception may pass through the interpreter.
std::exception_ptr error_in_timing;

// An input that the call has just one number for is passed by value, so it is read on the host.
bool is_number(const Operation& operation, std::size_t index) {
  const ArraySpec& array = operation.arrays[index];
  return array.role == Role::input && array.rank() == 0 &&
         std::ranges::count(operation.arrays, std::optional(ArrayId{index}), &ArraySpec::updates) == 0;
}

Json signature_json(const Operation& operation, const derived::Signature& signature) {
  Json json{{"sizes", Json::array()}, {"arrays", Json::array()}};
  for (const SizeSpec& size : operation.sizes) json["sizes"].push_back(size.name);
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const bool is_input = array.role == Role::input;
    json["arrays"].push_back(
        {{"name", array.updates ? operation[*array.updates].name : array.name},
         {"element", type_name(array)},
         {"rank", array.rank()},
         {"is_input", is_input},
         {"is_number", is_number(operation, i)},
         {"is_update", array.updates.has_value()},
         {"place", is_input ? i : signature.output_places[i - signature.inputs.size()]}});
  }
  return json;
}

std::vector<std::int64_t> words_of(const Operation& operation, const Arguments& arguments) {
  const Sizes sizes(arguments.sizes.begin(), arguments.sizes.end());
  std::vector<std::int64_t> words(sizes.begin(), sizes.end());
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const void* address = is_number(operation, i) ? arguments.host_inputs[i] : arguments.arrays[i];
    words.push_back(reinterpret_cast<std::intptr_t>(address));
    std::ranges::copy_n(array.extents(sizes).begin(), static_cast<std::ptrdiff_t>(array.rank()),
                        std::back_inserter(words));
    const std::size_t pitch = arguments.pitches != nullptr ? arguments.pitches[i] : size_of(array.element);
    for (std::size_t axis = 0; axis < array.rank(); ++axis)
      words.push_back(arguments.stride(ArrayId{i}, axis) * static_cast<std::int64_t>(pitch));
  }
  return words;
}

// It grows when a program has ended or a library is loaded, which is all that shows of an unknown compiler.
std::uint64_t traces_of_compilers() {
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  auto traces = static_cast<std::uint64_t>(children.ru_minflt);
  const auto add_loads = [](dl_phdr_info* library, std::size_t, void* sum) {
    *static_cast<std::uint64_t*>(sum) += library->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(add_loads, &traces);
  return traces;
}

Backend load_kernel(const BackendSource& source, OpenKernel open, CallKernel call, bool on_device) {
  const auto specification = from_message<Specification>(source.declaration);
  Operation operation(specification.formula.name, specification.format);
  const derived::Signature signature(specification, operation);
  if (const char* obstacle = open(to_text(signature_json(operation, signature)).c_str()))
    throw InputError(obstacle);
  Backend backend{.name = source.name, .contract = source.terms};
  const auto call_python = [operation, call](const Arguments& arguments) {
    const std::vector<std::int64_t> words = words_of(operation, arguments);
    // Ordinary runs, of which the first is one, stay on the framework's own stream, so that a launch there
    // spoils only the run that is meant to find it.
    static void* const usual_stream = arguments.stream;
    const bool is_ordinary = arguments.stream == usual_stream;
    Blackboard& blackboard = *board;
    const std::uint64_t traces = traces_of_compilers();
    const int status = call(words.data(), words.size(), is_ordinary ? nullptr : arguments.stream,
                            blackboard.tuning.chosen, time_calls != nullptr);
    if (traces_of_compilers() != traces) blackboard.has_compiled = 1;
    return status;
  };
  backend.kernels[operation.key()] = {.call = call_python, .on_device = on_device};
  return backend;
}

BenchReply time_kernel(const Backend& backend, const BenchRequest& request, Device* device) {
  const auto timed_run = [](const std::function<void()>& run, const TimeCalls& time) {
    time_calls = &time;
    run();
    time_calls = nullptr;
    if (error_in_timing) std::rethrow_exception(std::exchange(error_in_timing, {}));
  };
  board.load()->explanation = {};
  BenchReply reply =
      time_alone(declare_formula_again(request.declaration), backend, request, device, timed_run);
  const auto& explanation = board.load()->explanation.text;
  for (BenchRemark& wrong : reply.wrong) {
    if (explanation[0] != 0)
      wrong.text = "it " + std::string(explanation.data(), strnlen(explanation.data(), explanation.size()));
  }
  return reply;
}

}  // namespace

/// In a worker, never returns. The arrays lie on the GPU of this number, or on the host if it is negative.
extern "C" void ulpgate_serve(OpenKernel open, CallKernel call, int gpu) {
  Catalog catalog;
  std::unique_ptr<Device> device;
  catalog.device = [&]() -> Device& {
    if (!device) device = open_driver_device(gpu);
    return *device;
  };
  Backend backend;
  catalog.tasks[bench_task] = [&](const Catalog& own, const std::string& request) {
    return to_message(
        time_kernel(backend, from_message<BenchRequest>(request), gpu >= 0 ? &own.device() : nullptr));
  };
  serve_if_worker(catalog, [&](const BackendSource& source, Blackboard& blackboard) -> const Backend& {
    board = &blackboard;
    backend = load_kernel(source, open, call, gpu >= 0);
    return backend;
  });
}

/// Says why the running call is about to return a status.
extern "C" void ulpgate_explain(const char* text, Explanation::Of of) {
  Blackboard& blackboard = *board;
  // The gate hears only of the first among a call's runs.
  if (blackboard.call.broken[static_cast<std::size_t>(Guard::status)].is_broken != 0) return;
  Explanation& explanation = blackboard.explanation;
  explanation = {.of = of};
  std::string_view(text).copy(explanation.text.data(), explanation.text.size());
}

/// Says how many configurations the running call has met so far, and which it is about to launch.
extern "C" void ulpgate_note_tuning(std::uint64_t configurations, const char* variant) {
  Tuning& tuning = board.load()->tuning;
  tuning = {.chosen = tuning.chosen, .configurations = std::max(tuning.configurations, configurations)};
  std::string_view(variant).copy(tuning.variant.data(), tuning.variant.size());
}

extern "C" void ulpgate_time(RepeatKernel repeat) {
  try {
    (*time_calls)(repeat);
  } catch (...) {
    error_in_timing = std::current_exception();
  }
}

extern "C" void ulpgate_note_compilation() { board.load()->has_compiled = 1; }

/// Starts the running call's time-out again, from any thread.
extern "C" void ulpgate_keep_waiting() {
  // By two, since an odd count says that a kernel is running.
  if (Blackboard* blackboard = board) blackboard->ticks += 2;
}

}  // namespace ulpgate
