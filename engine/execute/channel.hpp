// One end of the link between the gate and a worker: shared memory, and a socket to take turns by.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace ulpgate {

struct Blackboard;

enum class Message : std::uint64_t { open, call, screen, constants, task, done, bad_input, failed };

class Channel {
 public:
  /// Owns both descriptors.
  Channel(int socket, int memory);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  int socket() const { return socket_; }
  int memory() const { return memory_; }
  Blackboard& blackboard() const { return *blackboard_; }

  /// Sets the payload's size. What it held is lost.
  std::span<std::byte> resize(std::size_t bytes);
  std::span<std::byte> payload() const { return {payload_, size_}; }
  void set_text(const std::string& text);
  std::string text() const;
  /// Gives the payload's memory back to the system.
  void release_payload() const;

  void send(Message message) const;
  /// Waits for the other end's turn to finish. Gives nothing if it is gone, or sent what is no turn.
  std::optional<Message> receive();

 private:
  void map_payload(std::size_t bytes);

  int socket_;
  int memory_;
  Blackboard* blackboard_ = nullptr;
  std::byte* payload_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Throws the system's error if `result` is negative.
int check_system(int result, const char* what);

}  // namespace ulpgate
