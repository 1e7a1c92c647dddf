// The private parts of glibc's records. Only their beginnings are written out here. What lies deeper, and
// moves from release to release, is found by its value.
#include <ulpgate/engine/execute/worker/library_loader.hpp>

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

// How the record of a loaded file begins.
struct FileRecord {
  struct Name {
    const char* text;
    Name* next;
  };
  link_map map;
  FileRecord* itself;
  Lmid_t name_space;
  Name* names;
  std::array<const Elf64_Dyn*, DT_SONAME + 1> tags;
};

// Files in which a symbol is sought, in order.
struct SearchList {
  link_map** files;
  unsigned count;
};

// How the record of the first namespace begins.
struct NamespaceRecord {
  link_map* program;
  unsigned file_count;
  SearchList* global;
};

void require_known_records(bool holds) {
  if (!holds) throw InputError("plug-ins cannot be loaded with this version of the C library");
}

void* open_again(const std::string& name, int flags) {
  return dlmopen(LM_ID_BASE, name.c_str(), RTLD_LAZY | RTLD_NOLOAD | flags);
}

constexpr std::ptrdiff_t most_record_words = 256;

// The loader shares a file that it has already, which it knows by its path or by its inode. A shared one
// would keep the gate's bindings and state, such as the number of threads that libgomp read when it started.
void disown(link_map* file) {
  struct stat status {};
  if (stat(file->l_name, &status) != 0) return;
  const std::array<std::uint64_t, 2> identity{status.st_dev, status.st_ino};
  const std::span words(reinterpret_cast<std::uint64_t*>(file), most_record_words);
  const auto found = std::search(words.begin(), words.end(), identity.begin(), identity.end());
  if (found != words.end()) std::fill_n(found, identity.size(), 0);
  file->l_name = strdup(("/." + std::string(file->l_name)).c_str());
}

/// The list that every file searches for symbols, unless it was given another.
class GlobalScope {
 public:
  explicit GlobalScope(const std::string& unused) {
    const auto* record = static_cast<NamespaceRecord*>(dlsym(RTLD_DEFAULT, "_rtld_global"));
    require_known_records(record != nullptr && record->program == loaded_file(this_program));
    list_ = record->global;
    gates_files_.assign(list_->files, list_->files + list_->count);
    gates_list_ = {gates_files_.data(), list_->count};

    const std::ptrdiff_t slot = find_slot(loaded_file(LIBC_SO));
    find_flag(unused, slot * sizeof(void*));
    // Most of the gate's calls are bound only when they are first made.
    for (link_map* file : gates_files_) {
      if (SearchList*& searched = words_of(file)[slot]; searched == list_) searched = &gates_list_;
    }
  }

  void keep_only_the_program() {
    for (link_map* file : std::span(list_->files, list_->count).subspan(1))
      bytes_of(file)[flag_byte_] &= ~flag_;
    list_->count = 1;
  }

 private:
  static SearchList** words_of(link_map* file) { return reinterpret_cast<SearchList**>(file); }
  static std::byte* bytes_of(link_map* file) { return reinterpret_cast<std::byte*>(file); }

  // Where a file's record points to the list that it searches.
  std::ptrdiff_t find_slot(link_map* file) const {
    const std::ptrdiff_t slot =
        std::find(words_of(file), words_of(file) + most_record_words, list_) - words_of(file);
    require_known_records(slot < most_record_words);
    return slot;
  }

  // The bit that marks a file as being on the list. Left set, it would keep the file from joining again.
  void find_flag(const std::string& unused, std::size_t bytes) {
    require_known_records(dlmopen(LM_ID_BASE, unused.c_str(), RTLD_NOW) != nullptr);
    const std::span record(bytes_of(loaded_file(unused)), bytes);
    const std::vector before(record.begin(), record.end());
    dlclose(open_again(unused, RTLD_GLOBAL));
    flag_byte_ = std::ranges::mismatch(before, record).in1 - before.begin();
    require_known_records(flag_byte_ < bytes);
    flag_ = before[flag_byte_] ^ record[flag_byte_];
    require_known_records(std::has_single_bit(std::to_integer<unsigned>(flag_)));
  }

  SearchList* list_ = nullptr;
  std::vector<link_map*> gates_files_;
  SearchList gates_list_{};
  std::size_t flag_byte_ = 0;
  std::byte flag_{};
};

}  // namespace

link_map* loaded_file(const std::string& name) {
  link_map* file = nullptr;
  if (void* handle = open_again(name, 0)) dlinfo(handle, RTLD_DI_LINKMAP, &file);
  return file;
}

void forget_libraries(const std::vector<std::string>& first) {
  static bool are_the_gates = true;
  const auto record_of = [](link_map* file) { return reinterpret_cast<FileRecord*>(file); };
  FileRecord& program = *record_of(loaded_file(this_program));
  require_known_records(program.itself == &program && program.name_space == LM_ID_BASE &&
                        program.tags[DT_STRTAB] != nullptr && program.tags[DT_STRTAB]->d_tag == DT_STRTAB);
  std::vector kept{loaded_file(LIBC_SO), loaded_file(LD_SO), loaded_file("libcuda.so.1")};
  for (const std::string& name : first)
    record_of(kept.emplace_back(loaded_file(name)))->tags[DT_NEEDED] = nullptr;
  // A second unwinder would not know of the first's frames, and libm has no state.
  const std::array shared{loaded_file(LIBGCC_S_SO), loaded_file(LIBM_SO)};
  for (link_map* file = &program.map; file != nullptr; file = file->l_next) {
    if (std::ranges::count(kept, file) > 0) continue;
    if (are_the_gates && std::ranges::count(shared, file) == 0) disown(file);
    record_of(file)->tags[DT_SONAME] = nullptr;
    for (FileRecord::Name* name = record_of(file)->names; name != nullptr; name = name->next)
      name->text = file->l_name;
  }
  are_the_gates = false;
}

void set_global_scope(const std::vector<std::string>& files, const std::string& unused) {
  // Never destroyed, since the gate's files search its list until the process ends.
  static GlobalScope& scope = *new GlobalScope(unused);
  scope.keep_only_the_program();
  for (const std::string& file : files) require_known_records(open_again(file, RTLD_GLOBAL) != nullptr);
}

}  // namespace ulpgate
