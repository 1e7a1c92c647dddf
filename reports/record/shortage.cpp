// Tells a shortage by its errno, and words what to do about each.
#include <ulpgate/reports/record/shortage.hpp>

#include <cerrno>
#include <cstring>
#include <system_error>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

std::string shortage_text(int number) {
  switch (number) {
    case ENOMEM: return "out of memory; allow more, or use a smaller input or fewer --threads";
    case EMFILE:
    case ENFILE: return "out of file descriptors; raise `ulimit -n`, or use fewer --threads";
    // A thread whose stack cannot be mapped gives this too.
    case EAGAIN: return "out of memory or of processes; allow more, or use fewer --threads";
    default: return "";
  }
}

}  // namespace

std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return shortage_text(ENOMEM);
  const auto* failed_call = dynamic_cast<const std::system_error*>(&error);
  const std::string shortage = failed_call != nullptr ? shortage_text(failed_call->code().value()) : "";
  return shortage.empty() ? error.what() : shortage + " (" + error.what() + ")";
}

bool has_outside_cause(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr ||
         dynamic_cast<const std::system_error*>(&error) != nullptr ||
         dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

void throw_file_error(const std::string& subject, int number) {
  if (!shortage_text(number).empty()) throw std::system_error(number, std::generic_category(), subject);
  throw InputError(subject, std::strerror(number));
}

}  // namespace ulpgate
