// Answers the gate's messages until it hangs up, and says who is to blame for an error that ends the worker.
#include <ulpgate/engine/execute/worker/serve.hpp>

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <ulpgate/engine/execute/worker/bulk_server.hpp>
#include <ulpgate/engine/execute/worker/guards.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/execute/worker/plugin.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/record/shortage.hpp>

// The counters of GCC's and of Clang's coverage, where the program itself has them.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
extern "C" [[gnu::weak]] char __gcov_master;
extern "C" [[gnu::weak]] char lprofDirMode;
// NOLINTEND(clang-diagnostic-reserved-identifier)

namespace ulpgate {
namespace {

constexpr auto time_to_tear_down = std::chrono::seconds(2);

CallNotes* notes_of_call = nullptr;

std::map<std::string, Plugin>& loaded_plugins() {
  static std::map<std::string, Plugin> plugins;
  return plugins;
}

// The handler runs once and raises the signal again, which then kills the worker.
void record_fault_addresses(CallNotes& notes) {
  notes_of_call = &notes;
  struct sigaction action {};
  action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
    notes_of_call->fault_address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    notes_of_call->handled_signal = 1;
    raise(signal);
  };
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
  sigaction(SIGBUS, &action, nullptr);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
}

bool counts_coverage() {
  const auto counts = [](dl_phdr_info* library, std::size_t, void*) {
    void* handle = dlmopen(LM_ID_BASE, library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    return handle != nullptr &&
                   (dlsym(handle, "__gcov_master") != nullptr || dlsym(handle, "lprofDirMode") != nullptr)
               ? 1
               : 0;
  };
  return &__gcov_master != nullptr || &lprofDirMode != nullptr || dl_iterate_phdr(counts, nullptr) != 0;
}

// Neither a hung kernel nor what it has started may outlive a gate that was killed.
[[noreturn]] void end_with_all_children() {
  std::fflush(stdout);
  if (getpgrp() == getpid()) {
    std::signal(SIGTERM, SIG_IGN);
    kill(0, SIGTERM);
  }
  // Exit handlers write those counts. Other libraries' handlers may be slow, or hang.
  if (counts_coverage()) std::exit(0);
  _exit(0);
}

void end_with_the_gate(int socket) {
  std::thread([socket] {
    pollfd link{socket, POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(poll(&link, 1, -1));
    std::this_thread::sleep_for(time_to_tear_down);
    kill(getpgrp() == getpid() ? 0 : getpid(), SIGKILL);
  }).detach();
}

bool has_loaded_gpu_driver() {
  const auto is_driver = [](dl_phdr_info* library, std::size_t, void*) {
    return std::strstr(library->dlpi_name, "/libcuda.so") != nullptr ? 1 : 0;
  };
  return dl_iterate_phdr(is_driver, nullptr) != 0;
}

const Backend& load_backend(const Catalog& catalog, const BackendSource& source) {
  if (!source.library.empty())
    return loaded_plugins().try_emplace(source.name, catalog, source).first->second.backend();
  const Backend* backend = catalog.find_backend(source.name);
  if (backend == nullptr)
    throw InputError("a worker has no backend '" + source.name +
                     "'; a program must build the same catalog each time");
  return *backend;
}

void serve(const Catalog& catalog, Channel& channel, const BackendLoader& loader) {
  std::optional<Guards> guards;
  std::optional<BulkServer> bulk;
  const Backend* opened = nullptr;
  while (const auto message = channel.receive()) {
    if (message == Message::open) {
      const std::uint64_t state = floating_point_state();
      const auto source = from_message<BackendSource>(channel.text());
      const Backend& backend = loader ? loader(source, channel.blackboard()) : load_backend(catalog, source);
      BackendInfo info = describe_backend(catalog, backend);
      info.loading_changed_floating_point_state = floating_point_state() != state;
      if (!loader && !source.library.empty()) info.build = loaded_plugins().at(source.name).build();
      guards.emplace(catalog, backend);
      bulk.emplace(catalog, backend);
      opened = &backend;
      channel.set_text(to_message(info));
    } else if (message == Message::call) {
      guards.value().serve_call(channel.payload(), channel.blackboard().call);
    } else if (message == Message::screen) {
      channel.set_text(to_message(bulk.value().serve(from_message<BulkRequest>(channel.text()))));
    } else if (message == Message::constants) {
      const auto request = from_message<ConstantsRequest>(channel.text());
      channel.set_text(
          to_message(constants_near(opened->kernels.at(request.operation).code, request.as_doubles)));
    } else {
      const auto task = from_message<TaskRequest>(channel.text());
      channel.set_text(catalog.tasks.at(task.name)(catalog, task.request));
    }
    channel.blackboard().uses_gpu = has_loaded_gpu_driver() ? 1 : 0;
    channel.send(Message::done);
  }
}

// A failure is the kernel's, and bad input is the user's or the machine's.
std::pair<Message, std::string> blame_for(const std::exception& error) {
  if (KernelWatch::kernel_threw()) return {Message::failed, error.what()};
  return {has_outside_cause(error) ? Message::bad_input : Message::failed, message_of(error)};
}

[[noreturn]] void end_with(Channel& channel, const std::pair<Message, std::string>& reply) {
  channel.set_text(reply.second);
  channel.send(reply.first);
  end_with_all_children();
}

}  // namespace

BackendInfo describe_backend(const Catalog& catalog, const Backend& backend) {
  BackendInfo info{.obstacle = backend.obstacle(), .contract = backend.contract};
  for (const auto& [key, kernel] : backend.kernels) {
    info.operations.push_back(key);
    for (const KernelForm& form : forms_of(kernel)) {
      if (!form.variant.empty()) info.other_forms.push_back({key, form.variant});
    }
    if (!kernel.on_device || !info.obstacle.empty() || !info.device.empty()) continue;
    try {
      info.device = catalog.device().name();
    } catch (const std::runtime_error& error) {
      info.obstacle = error.what();
    }
  }
  return info;
}

const Backend& open_backend(const Catalog& catalog, const BackendSource& source) {
  const Backend& backend = load_backend(catalog, source);
  if (const std::string obstacle = backend.obstacle(); !obstacle.empty())
    throw InputError(source.name, "it could not be started again: " + obstacle);
  return backend;
}

void serve_if_worker(const Catalog& catalog, const BackendLoader& loader) {
  const char* descriptors = std::getenv(worker_variable);
  int socket = 0;
  int memory = 0;
  if (descriptors == nullptr || std::sscanf(descriptors, "%d,%d", &socket, &memory) != 2) return;
  unsetenv(worker_variable);
  for (const int descriptor : {socket, memory}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  // What a kernel prints must stay out of the gate's results, and is no fault of its own if nobody reads it.
  std::fflush(stdout);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (const int signal : {SIGPIPE, SIGTTOU}) std::signal(signal, SIG_IGN);

  Channel channel(socket, memory);
  try {
    KernelWatch::report_to(channel.blackboard());
    record_fault_addresses(channel.blackboard().call);
    end_with_the_gate(socket);
    serve(catalog, channel, loader);
    loaded_plugins().clear();
  } catch (const std::exception& error) {
    end_with(channel, blame_for(error));
  } catch (abi::__forced_unwind&) {
    end_with(channel, {Message::failed, "ended its thread"});
  } catch (...) {
    end_with(channel, {Message::failed, "threw an exception"});
  }
  end_with_all_children();
}

}  // namespace ulpgate
