// Loads plug-ins, each with libraries of its own.
#pragma once

#include <link.h>

#include <string>
#include <vector>

namespace ulpgate {

/// Loads a library with the others that a program linked to it would get, and returns a handle for `dlsym`.
/// The gate's own calls stay bound as they were. Only workers may call this. Throws InputError if it fails.
void* load_library(const std::string& library);

/// The file that the loader finds for a name such as "libm.so.6". It loads it, so only workers may call this.
std::string file_of_library(const std::string& name);

/// What an address from `dlsym` is: code, or a variable that holds the address of code.
bool is_function(void* address);
bool is_function_pointer(void* address);

// Changes what glibc's loader knows of this process, in the ways for which it has no call. Each function
// checks the records before it writes to them, and throws InputError if they are not as it expects.

/// The loader's name for the running program.
inline constexpr const char* this_program = "";

/// Null unless a file of that name is loaded.
link_map* loaded_file(const std::string& name);

/// Afterwards the loader searches for each library that a plug-in needs, and loads even the gate's own anew.
/// The files in `first` keep their names, and no longer bring their libm along.
void forget_libraries(const std::vector<std::string>& first);

/// Makes these loaded files, and what they need, all that later files see of the process. The gate's own
/// files go on seeing each other. `unused` names a library that nobody has loaded, to learn a flag from.
void set_global_scope(const std::vector<std::string>& files, const std::string& unused);

}  // namespace ulpgate
