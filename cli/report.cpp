#include <ulpgate/cli/options.hpp>
namespace ulpgate {
Command report_command() { return {"report"}; }
}  // namespace ulpgate
