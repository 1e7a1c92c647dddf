// Loads a plug-in as a program linked to it would, in a process that has libraries of its own. `dlopen` alone
// fails at that twice. It binds the calls of the plug-in, and of whatever that opens later, to the gate's
// libm and SLEEF first. And it answers a request for libsleef.so.3 with the gate's copy, wherever the
// plug-in's search path leads.
//
// A namespace of the plug-in's own would mend both, but has a second C library and a second CUDA driver. The
// two C libraries hand out the same thread-specific keys, the second ignores LD_PRELOAD and does not report a
// fork, and the second driver does not know the gate's stream. So the plug-in stays in the gate's namespace,
// where the loader is made to forget the gate's libraries, and is given a stand-in for the program to start
// its search for symbols from.
#include <ulpgate/engine/execute/worker/library_loader.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/channel.hpp>
#include <ulpgate/engine/execute/cpp_runtime.hpp>

namespace ulpgate {
namespace {

// What comes before a plug-in in any program, and so supplies the one allocator, `environ` and `std::cout`.
std::vector<std::string> files_that_come_first() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  std::string list = preloaded != nullptr ? preloaded : "";
  std::ranges::replace(list, ':', ' ');
  std::istringstream words(list + " " + cpp_runtime_name);
  std::vector<std::string> names{this_program};
  for (std::string name; words >> name;) {
    if (loaded_file(name) != nullptr) names.push_back(name);
  }
  return names;
}

// The bytes of a library with no code and no symbols, which needs these others in this order. `on_load` runs
// once they are all bound, and before their constructors.
std::string library_that_needs(
    const std::vector<std::string>& libraries, void (*on_load)() = [] {}) {
  struct Start {
    Elf64_Ehdr header;
    Elf64_Phdr whole, tags, stack;
    Elf64_Sym no_symbol;
    void (*on_load)();
  } start{.on_load = on_load};
  std::string names(1, '\0');
  std::vector<Elf64_Dyn> tags{{DT_INIT_ARRAY, {offsetof(Start, on_load)}},
                              {DT_INIT_ARRAYSZ, {sizeof on_load}},
                              {DT_FLAGS_1, {DF_1_INITFIRST}}};
  for (const std::string& library : libraries) {
    tags.push_back({DT_NEEDED, {names.size()}});
    names += library + '\0';
  }
  const std::size_t tag_bytes = (tags.size() + 3) * sizeof(Elf64_Dyn);
  tags.insert(
      tags.end(),
      {{DT_STRTAB, {sizeof start + tag_bytes}}, {DT_SYMTAB, {offsetof(Start, no_symbol)}}, {DT_NULL, {0}}});
  const std::size_t bytes = sizeof start + tag_bytes + names.size();

  // The C library's header names this machine.
  const auto& model = *reinterpret_cast<const Elf64_Ehdr*>(loaded_file(LIBC_SO)->l_addr);
  start.header = {.e_type = ET_DYN,
                  .e_machine = model.e_machine,
                  .e_version = EV_CURRENT,
                  .e_phoff = offsetof(Start, whole),
                  .e_flags = model.e_flags,
                  .e_ehsize = sizeof(Elf64_Ehdr),
                  .e_phentsize = sizeof(Elf64_Phdr),
                  .e_phnum = 3};
  std::ranges::copy(model.e_ident, start.header.e_ident);
  start.whole = {PT_LOAD, PF_R | PF_W, 0, 0, 0, bytes, bytes, static_cast<std::size_t>(getpagesize())};
  start.tags = {PT_DYNAMIC, PF_R | PF_W, sizeof start, sizeof start, sizeof start, tag_bytes, tag_bytes};
  start.stack = {PT_GNU_STACK, PF_R | PF_W};
  return std::string(reinterpret_cast<const char*>(&start), sizeof start) +
         std::string(reinterpret_cast<const char*>(tags.data()), tag_bytes) + names;
}

// The descriptor stays open, since the loader would take a second file of the same name for the first.
std::filesystem::path file_in_memory(const std::string& bytes) {
  const int file = check_system(memfd_create("ulpgate-loader", MFD_CLOEXEC), "cannot load a plug-in");
  check_system(static_cast<int>(write(file, bytes.data(), bytes.size())), "cannot load a plug-in");
  // A debugger reads this name too, and has another /proc/self.
  return std::filesystem::canonical("/proc/self/fd") / std::to_string(file);
}

// That of the library which was loaded last.
std::string stand_in;

// What a library sees that is opened from now on. Every numerical program has libm, and many libraries count
// on that without saying so.
void show_only(std::vector<std::string> files) {
  static const std::string unused = file_in_memory(library_that_needs({}));
  static const std::string libm = loaded_file(LIBM_SO)->l_name;
  files.push_back(libm);
  set_global_scope(files, unused);
}

}  // namespace

void* load_library(const std::string& library) {
  const std::string file = std::filesystem::absolute(library);
  const std::vector<std::string> first = files_that_come_first();
  const bool is_alone = stand_in.empty();
  show_only({});
  forget_libraries(first);
  std::vector<std::string> order = first;
  order.insert(order.end(), {file, LIBC_SO});
  stand_in = file_in_memory(library_that_needs(order, [] { show_only({stand_in}); }));
  // A sanitizer's `dlopen` refuses this flag, which would as a rule hide its allocator. Here that comes
  // first.
  if (dlmopen(LM_ID_BASE, stand_in.c_str(), RTLD_NOW | RTLD_DEEPBIND) == nullptr)
    throw InputError(library, fmt::format("cannot be loaded: {}", dlerror()));
  // What one plug-in opens later must not bind to another.
  if (!is_alone) show_only(first);
  return dlmopen(LM_ID_BASE, file.c_str(), RTLD_NOW | RTLD_NOLOAD);
}

std::string file_of_library(const std::string& name) {
  link_map* loaded = nullptr;
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, &loaded) != 0)
    throw InputError(name, fmt::format("no such file, and the loader cannot open it either ({})", dlerror()));
  return loaded->l_name;
}

}  // namespace ulpgate
