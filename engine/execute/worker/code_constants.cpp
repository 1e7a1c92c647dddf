// No instruction is decoded. Any four bytes of a function may be a number, or a distance from there to a
// constant or to another function, and a wrong guess costs only a few harmless cases.
#include <ulpgate/engine/execute/worker/inspect_code.hpp>

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <set>
#include <span>

namespace ulpgate {
namespace {

using Address = std::uintptr_t;

constexpr std::size_t most_constants = 768;
constexpr std::size_t most_functions = 32;
constexpr std::size_t longest_function = 16'384;
// For code with no unwinding table, such as a stub that only jumps on.
constexpr std::size_t unknown_function_bytes = 512;
// A small library's data is all the kernel's own.
constexpr std::size_t most_whole_data = 16'384;
constexpr std::size_t most_gpu_code = std::size_t{1} << 20U;
constexpr std::uint32_t gpu_code_magic = 0xba55ed50;
constexpr std::uint8_t call_opcode = 0xe8;
constexpr std::uint8_t jump_opcode = 0xe9;
// What follows the opcodes that load an immediate, or compare with one.
constexpr std::uint8_t first_move_opcode = 0xb8;
constexpr std::uint8_t last_move_opcode = 0xbf;

struct Segment {
  Address begin = 0;
  Address end = 0;
  bool executes = false;
  bool is_written = false;
};

std::vector<Segment> segments_around(Address code) {
  std::pair<Address, std::vector<Segment>> search{code, {}};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    auto& [address, segments] = *static_cast<decltype(search)*>(data);
    segments.clear();
    for (const ElfW(Phdr) & header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const Address begin = library->dlpi_addr + header.p_vaddr;
      if (header.p_type == PT_LOAD && (header.p_flags & PF_R) != 0)
        segments.push_back(
            {begin, begin + header.p_filesz, (header.p_flags & PF_X) != 0, (header.p_flags & PF_W) != 0});
    }
    return std::ranges::any_of(segments,
                               [at = address](const Segment& one) { return one.begin <= at && at < one.end; })
               ? 1
               : 0;
  };
  return dl_iterate_phdr(visit, &search) != 0 ? search.second : std::vector<Segment>();
}

// A sanitizer's padding between constants is part of the file too.
template <class T>
__attribute__((no_sanitize("address", "undefined"))) T read(Address at) {
  using Unaligned __attribute__((aligned(1), may_alias)) = T;
  return *reinterpret_cast<const Unaligned*>(at);
}

class Search {
 public:
  Search(Address code, bool as_doubles)
      : segments_(segments_around(code)), as_doubles_(as_doubles), functions_{code} {}

  std::vector<double> run() {
    if (segments_.empty()) return {};
    for (std::size_t i = 0; i < std::min(functions_.size(), most_functions); ++i)
      read_function(functions_[i]);
    for (const Segment& segment : segments_) read_gpu_code(segment);
    // The first segment has the symbols, unless it has everything.
    for (const Segment& segment : std::span(segments_).subspan(segments_[0].executes ? 0 : 1)) {
      if (segment.is_written || (segment.executes && !segments_[0].executes) ||
          segment.end - segment.begin > most_whole_data)
        continue;
      for (Address at = segment.begin; at + width() <= segment.end; at += width()) add_at(at);
    }
    return constants_;
  }

 private:
  std::size_t width() const { return as_doubles_ ? sizeof(double) : sizeof(float); }

  const Segment* segment_of(Address at) const {
    const auto found = std::ranges::find_if(
        segments_, [at](const Segment& one) { return one.begin <= at && at + sizeof(double) <= one.end; });
    return found == segments_.end() ? nullptr : &*found;
  }

  void add(double value) {
    const double size = std::abs(value);
    if (std::isnormal(size) && constants_.size() < most_constants && seen_.insert(size).second)
      constants_.push_back(size);
  }

  // A kernel on floats may compare in double, and one on doubles with a float.
  void add_at(Address at) {
    if (segment_of(at) == nullptr) return;
    const auto is_ordinary = [](double value) { return std::abs(std::logb(value)) < 100; };
    const auto wide = read<double>(at);
    const auto narrow = read<float>(at);
    if (as_doubles_ ? std::abs(std::logb(wide)) < 1000 || is_ordinary(narrow)
                    : is_ordinary(wide) && at % sizeof wide == 0)
      add(wide);
    if (!as_doubles_ && std::isnormal(narrow)) add(narrow);
  }

  // Code that compares bits often takes only the upper half of a double.
  void add_word(std::uint32_t word) {
    const double value =
        as_doubles_ ? std::bit_cast<double>(std::uint64_t{word} << 32U) : std::bit_cast<float>(word);
    if (std::abs(std::logb(value)) < 64) add(value);
  }

  void follow(Address target) {
    const Segment* segment = segment_of(target);
    if (segment != nullptr && segment->executes && std::ranges::count(functions_, target) == 0)
      functions_.push_back(target);
  }

  void read_function(Address start) {
    const auto owner = [](Address at) {
      return _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(at + 1));
    };
    // A stub of the linker's jumps through a table, to a function that may be the library's own.
    for (const Address stub : {start, start + sizeof(std::uint32_t)}) {
      constexpr std::uint16_t indirect_jump = 0x25ff;
      if (segment_of(stub) == nullptr || read<std::uint16_t>(stub) != indirect_jump) continue;
      const Address slot = stub + 6 + static_cast<Address>(read<std::int32_t>(stub + 2));
      if (segment_of(slot) != nullptr) follow(read<Address>(slot));
      return;
    }
    const void* function = owner(start);
    const std::size_t most = function != nullptr ? longest_function : unknown_function_bytes;
    for (Address at = start + 1; at < start + most && segment_of(at) != nullptr; ++at) {
      if (at % 16 == 0 && owner(at) != function) break;
      const auto before = read<std::uint8_t>(at - 1);
      const Address target = at + sizeof(std::int32_t) + static_cast<Address>(read<std::int32_t>(at));
      if ((before == call_opcode || before == jump_opcode) && owner(target) != function) follow(target);
      // An operand that is relative to the instruction has this pattern in the byte before its distance.
      if (const Segment* segment = segment_of(target);
          (before & 0xc7U) == 0x05 && segment != nullptr && !segment->is_written) {
        add_at(target);
        // A comparison has its predicate after the distance.
        if ((target + 1) % sizeof(float) == 0) add_at(target + 1);
      }
      const bool is_moved = before >= first_move_opcode && before <= last_move_opcode;
      if (is_moved && as_doubles_) add_at(at);
      if (is_moved || before == 0x3d || before == 0x2d || before == 0x05 ||
          (at > start + 1 && read<std::uint8_t>(at - 2) == 0x81))
        add_word(read<std::uint32_t>(at));
    }
  }

  // nvcc leaves machine code uncompressed. An instruction has 16 bytes, of which the second word may be an
  // immediate.
  void read_gpu_code(const Segment& segment) {
    if (segment.is_written || segment.end - segment.begin > most_gpu_code) return;
    for (Address at = segment.begin; at + 16 <= segment.end; at += sizeof(std::uint64_t)) {
      if (read<std::uint32_t>(at) != gpu_code_magic) continue;
      const Address end = at + std::min<Address>(read<std::uint64_t>(at + 8), segment.end - at - 16);
      for (; at < end; at += sizeof(std::uint64_t)) add_word(read<std::uint32_t>(at + sizeof(std::uint32_t)));
    }
  }

  std::vector<Segment> segments_;
  bool as_doubles_;
  std::vector<Address> functions_;
  std::set<double> seen_;
  std::vector<double> constants_;
};

}  // namespace

std::vector<double> constants_near(const void* code, bool as_doubles) {
  return code == nullptr ? std::vector<double>() : Search(reinterpret_cast<Address>(code), as_doubles).run();
}

}  // namespace ulpgate
