// Maps arenas between guard pages, and copies their windows to and from a device.
#include <ulpgate/engine/execute/worker/arena.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <new>

namespace ulpgate {
namespace {

constexpr std::size_t host_guard_bytes = std::size_t{16} << 20U;
// A multiple of every page size.
constexpr std::size_t least_bytes = std::size_t{64} << 10U;
constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t most_kept_bytes = std::size_t{8} << 20U;

// Nothing in it can be touched yet. Null if there is no room.
std::shared_ptr<std::byte> map_between_guards(std::size_t bytes) {
  const std::size_t total = bytes + 2 * host_guard_bytes + huge_page;
  void* all = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (all == MAP_FAILED) return nullptr;
  const std::size_t lead = host_guard_bytes + huge_page - reinterpret_cast<std::uintptr_t>(all) % huge_page;
  return {static_cast<std::byte*>(all) + lead, [all, total](std::byte*) { munmap(all, total); }};
}

void make_usable(std::byte* base, ByteRange part) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t lead = part.offset % page;
  if (mprotect(base + part.offset - lead, part.bytes + lead, PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
}

}  // namespace

Whereabouts Arena::whereabouts(const std::byte* origin) const {
  const std::size_t guard = device_ != nullptr ? 0 : host_guard_bytes;
  const auto begin = reinterpret_cast<std::uintptr_t>(address(0));
  return {reinterpret_cast<std::uintptr_t>(origin), begin - guard, begin + size_ + guard};
}

void Arena::reserve(std::size_t bytes) {
  if (bytes <= size_ && !is_sparse_) return;
  memory_.reset();
  is_sparse_ = false;
  size_ = bytes > most_kept_bytes ? (bytes / huge_page + 1) * huge_page
                                  : std::bit_ceil(std::max(bytes, least_bytes));
  if (device_ != nullptr) {
    memory_ = device_->allocate(size_);
    return;
  }
  memory_ = map_between_guards(size_);
  if (!memory_) throw std::bad_alloc();
  make_usable(memory_.get(), {0, size_});
  // A large arena is made anew for each call, and small pages would take longer than the kernel.
  if (size_ >= huge_page) madvise(memory_.get(), size_, MADV_HUGEPAGE);
}

bool Arena::reserve_sparse(std::size_t bytes, std::span<const ByteRange> parts) {
  memory_.reset();
  memory_ = device_ != nullptr ? device_->reserve(bytes, parts) : map_between_guards(bytes);
  is_sparse_ = true;
  size_ = bytes;
  if (memory_ && device_ == nullptr) {
    for (const ByteRange& part : parts) make_usable(memory_.get(), part);
  }
  return memory_ != nullptr;
}

void Arena::trim() {
  if (is_sparse_ || size_ > most_kept_bytes) *this = Arena(device_);
}

void Arena::open_windows(std::vector<ByteRange> parts) {
  windows_ = std::move(parts);
  if (device_ == nullptr) return;
  copies_.resize(windows_.size());
  for (std::size_t i = 0; i < windows_.size(); ++i) copies_[i].resize(windows_[i].bytes);
}

std::byte* Arena::host_address(std::size_t window, std::size_t offset) {
  return device_ == nullptr ? address(offset) : copies_[window].data() + (offset - windows_[window].offset);
}

void Arena::upload_windows() {
  for (std::size_t i = 0; device_ != nullptr && i < windows_.size(); ++i)
    device_->copy(address(windows_[i].offset), copies_[i].data(), windows_[i].bytes);
}

void Arena::download_windows() {
  for (std::size_t i = 0; device_ != nullptr && i < windows_.size(); ++i)
    device_->copy(copies_[i].data(), address(windows_[i].offset), windows_[i].bytes);
}

}  // namespace ulpgate
