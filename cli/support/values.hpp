// What the values of options may be. Each function throws InputError, naming the option.
#pragma once

#include <ulpgate/cli/support/command.hpp>

namespace ulpgate {

/// An unset shell variable leaves an empty word, or "--option=". Neither may stand for a default.
void refuse_empty_words(const std::vector<std::string>& words);

/// Sets the option's value from one word, or adds to its list.
void set_option(const Option& option, const std::string& word);

/// Sets one command's options from a file such as {"verify": {"seed": 7, "alignment": 16}}, and returns that
/// command. A key is an option's name, with _ for -, or else a key of --contract. ulpgate/_job.py writes it.
const Command& read_job_file(const std::string& file, const std::vector<Command>& commands);

/// In decimal, with or without leading zeros.
std::uint64_t parse_whole_number(const std::string& option, const std::string& text);

/// A span of time is above 0, and short enough for the clock to count.
void check_seconds(const std::string& option, double seconds);

}  // namespace ulpgate
