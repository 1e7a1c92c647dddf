// Tells a loaded library's functions from its data, since calling data would only crash, again and again.
#include <dlfcn.h>
#include <link.h>

#include <span>

#include <ulpgate/engine/execute/worker/library_loader.hpp>

namespace ulpgate {
namespace {

const ElfW(Sym) * variable_at(void* address) {
  Dl_info found{};
  void* entry = nullptr;
  if (dladdr1(address, &found, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) return nullptr;
  const auto* symbol = static_cast<const ElfW(Sym)*>(entry);
  return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? symbol : nullptr;
}

}  // namespace

bool is_function(void* address) {
  const auto holds_it = [](dl_phdr_info* library, std::size_t, void* wanted) {
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t>(wanted) - library->dlpi_addr - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && offset < segment.p_memsz) return 1;
    }
    return 0;
  };
  // Constants may share a segment with the code.
  return variable_at(address) == nullptr && dl_iterate_phdr(holds_it, address) != 0;
}

bool is_function_pointer(void* address) {
  const auto* variable = variable_at(address);
  return variable != nullptr && variable->st_size == sizeof(void*) &&
         is_function(*static_cast<void**>(address));
}

}  // namespace ulpgate
