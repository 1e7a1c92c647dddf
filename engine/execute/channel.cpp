// Maps the shared memory as it grows, and passes the turn over the socket.
#include <ulpgate/engine/execute/channel.hpp>

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <ulpgate/engine/execute/blackboard.hpp>

namespace ulpgate {
namespace {

// The blackboard has a mapping of its own, which never moves. This is a multiple of every page size.
constexpr std::size_t blackboard_bytes = 1U << 16U;
static_assert(sizeof(Blackboard) <= blackboard_bytes);

struct Envelope {
  Message message;
  std::uint64_t bytes;
};

void* map_shared(int memory, std::size_t offset, std::size_t bytes) {
  struct stat status {};
  check_system(fstat(memory, &status), "fstat");
  const auto end = static_cast<off_t>(offset + bytes);
  if (status.st_size < end) check_system(ftruncate(memory, end), "ftruncate");
  void* address =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory, static_cast<off_t>(offset));
  check_system(address == MAP_FAILED ? -1 : 0, "mmap");
  return address;
}

}  // namespace

int check_system(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

Channel::Channel(int socket, int memory)
    : socket_(socket),
      memory_(memory),
      blackboard_(static_cast<Blackboard*>(map_shared(memory, 0, blackboard_bytes))) {
  map_payload(blackboard_bytes);
}

Channel::~Channel() {
  munmap(payload_, capacity_);
  munmap(blackboard_, blackboard_bytes);
  close(socket_);
  close(memory_);
}

void Channel::map_payload(std::size_t bytes) {
  if (bytes <= capacity_) return;
  auto* larger = static_cast<std::byte*>(map_shared(memory_, blackboard_bytes, std::bit_ceil(bytes)));
  if (payload_ != nullptr) munmap(payload_, capacity_);
  payload_ = larger;
  capacity_ = std::bit_ceil(bytes);
}

std::span<std::byte> Channel::resize(std::size_t bytes) {
  map_payload(bytes);
  size_ = bytes;
  return payload();
}

void Channel::set_text(const std::string& text) {
  std::memcpy(resize(text.size()).data(), text.data(), text.size());
}

std::string Channel::text() const { return {reinterpret_cast<const char*>(payload_), size_}; }

void Channel::release_payload() const { madvise(payload_, capacity_, MADV_REMOVE); }

// A failure to send shows at the next receive.
void Channel::send(Message message) const {
  const Envelope envelope{message, size_};
  ::send(socket_, &envelope, sizeof envelope, MSG_NOSIGNAL);
}

std::optional<Message> Channel::receive() {
  Envelope envelope{};
  if (TEMP_FAILURE_RETRY(recv(socket_, &envelope, sizeof envelope, MSG_WAITALL)) != sizeof envelope)
    return {};
  // A kernel can write to the socket too. The sender has always made room for what it truly sent.
  struct stat status {};
  if (envelope.message > Message::failed) return {};
  if (envelope.bytes > capacity_ &&
      (fstat(memory_, &status) != 0 || envelope.bytes > static_cast<std::size_t>(status.st_size)))
    return {};
  resize(envelope.bytes);
  return envelope.message;
}

}  // namespace ulpgate
