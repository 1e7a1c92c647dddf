// Plugs closed standard streams, and turns the signals of a failed write into errors.
#include <ulpgate/reports/writers/streams.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace ulpgate {

void guard_standard_streams() {
  // A new descriptor takes the lowest free number, which in this order is the closed stream's.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // Unlike SIG_IGN, a handler is not passed on to the programs that this one starts.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
}

void print_output(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

bool flush_output() { return std::fflush(stdout) == 0 && std::ferror(stdout) == 0; }

}  // namespace ulpgate
