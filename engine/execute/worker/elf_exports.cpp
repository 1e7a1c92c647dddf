// Reads a library's ELF sections as a file, so that none of its code runs.
#include <ulpgate/engine/execute/worker/inspect_code.hpp>

#include <elf.h>
#include <fmt/format.h>

#include <cstring>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/support/random.hpp>
#include <ulpgate/reports/record/files.hpp>

namespace ulpgate {

std::vector<std::string> exported_names(const std::string& library) {
  if (read_start(library, SELFMAG) != ELFMAG)
    throw InputError(library, "is not a shared library; build it with -shared");
  const std::string image = read_file(library);
  const auto read = [&]<class T>(T value, std::size_t offset) {
    if (offset > image.size() || image.size() - offset < sizeof value) {
      throw InputError(library, "is not a whole shared library");
    }
    std::memcpy(&value, image.data() + offset, sizeof value);
    return value;
  };
  const auto header = read(Elf64_Ehdr{}, 0);
  const auto section = [&](std::size_t i) {
    return read(Elf64_Shdr{}, header.e_shoff + i * sizeof(Elf64_Shdr));
  };

  std::vector<std::string> names;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr symbols = section(i);
    if (symbols.sh_type != SHT_DYNSYM) continue;
    const std::size_t strings = section(symbols.sh_link).sh_offset;
    for (std::size_t at = 0; at < symbols.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read(Elf64_Sym{}, symbols.sh_offset + at);
      const std::size_t name = strings + symbol.st_name;
      if (symbol.st_shndx != SHN_UNDEF && read(char{}, name) != 0) names.emplace_back(&image[name]);
    }
  }
  return names;
}

std::string digest_of_library(const std::string& library) {
  std::string image = read_file(library);
  std::uint64_t hash = image.size();
  image.resize((image.size() / sizeof hash + 1) * sizeof hash);
  for (std::size_t at = 0; at < image.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, &image[at], sizeof word);
    hash = mix(hash, word);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace ulpgate
