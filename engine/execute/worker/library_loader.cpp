// Loads a plug-in as a program linked to it would, in a process that has libraries of its own. `dlopen` alone
// fails at that twice. It binds the plug-in's calls to the gate's libm and SLEEF first, and it answers a
// request for libsleef.so.3 with the gate's copy, wherever the plug-in's search path leads.
//
// A namespace of the plug-in's own would mend both, but has a second C library and a second CUDA driver. The
// two C libraries hand out the same thread-specific keys, the second ignores LD_PRELOAD and does not report a
// fork, and the second driver does not know the gate's stream. So the plug-in stays in the gate's namespace,
// where the loader is made to forget the names of the gate's libraries, and is given a stand-in for the
// program to start its search for symbols from.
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

// The loader's name for the running program.
constexpr const char* this_program = "";

// How glibc's record of a loaded file begins. Only `map` is public, and no call makes it forget a name.
struct LoadedFile {
  struct Name {
    const char* text;
    Name* next;
  };
  link_map map;
  LoadedFile* itself;
  Lmid_t name_space;
  Name* names;
  std::array<const Elf64_Dyn*, DT_SONAME + 1> tags;
};

// Null unless a file of that name is loaded.
LoadedFile* loaded_file(const std::string& name) {
  LoadedFile* file = nullptr;
  void* handle = dlmopen(LM_ID_BASE, name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlinfo(handle, RTLD_DI_LINKMAP, &file);
  return file;
}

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

// Afterwards the loader searches for each library that a plug-in needs, and shares a loaded one only if it
// finds that very file. The files that come first keep their names, and no longer bring their libm along.
void forget_libraries(const std::vector<std::string>& first) {
  LoadedFile& program = *loaded_file(this_program);
  if (program.itself != &program || program.name_space != LM_ID_BASE || program.tags[DT_STRTAB] == nullptr ||
      program.tags[DT_STRTAB]->d_tag != DT_STRTAB)
    throw InputError("plug-ins cannot be loaded with this version of the C library");
  std::vector kept{loaded_file(LIBC_SO), loaded_file(LD_SO), loaded_file("libcuda.so.1")};
  for (const std::string& name : first) kept.emplace_back(loaded_file(name))->tags[DT_NEEDED] = nullptr;
  for (link_map* map = &program.map; map != nullptr; map = map->l_next) {
    auto* file = reinterpret_cast<LoadedFile*>(map);
    if (std::ranges::count(kept, file) > 0) continue;
    file->tags[DT_SONAME] = nullptr;
    for (LoadedFile::Name* name = file->names; name != nullptr; name = name->next) name->text = map->l_name;
  }
}

// The bytes of a library with no code and no symbols, which needs these others in this order.
std::string library_that_needs(const std::vector<std::string>& libraries) {
  struct Start {
    Elf64_Ehdr header;
    Elf64_Phdr whole, tags, stack;
    Elf64_Sym no_symbol;
  } start{};
  std::string names(1, '\0');
  std::vector<Elf64_Dyn> tags;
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
  const auto& model = *reinterpret_cast<const Elf64_Ehdr*>(loaded_file(LIBC_SO)->map.l_addr);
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

}  // namespace

void* load_library(const std::string& library) {
  const std::string file = std::filesystem::absolute(library);
  std::vector<std::string> order = files_that_come_first();
  forget_libraries(order);
  order.insert(order.end(), {file, LIBC_SO});
  // A sanitizer's `dlopen` refuses this flag, which would as a rule hide its allocator. Here that comes
  // first.
  if (dlmopen(LM_ID_BASE, file_in_memory(library_that_needs(order)).c_str(), RTLD_NOW | RTLD_DEEPBIND) ==
      nullptr)
    throw InputError(library, fmt::format("cannot be loaded: {}", dlerror()));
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
