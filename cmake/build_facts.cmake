# Run at every build, since the commit changes without a new configuration.
execute_process(COMMAND git --git-dir=${SOURCE}/.git --work-tree=${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
                OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#pragma once
inline constexpr const char* build_version = "@VERSION@";
inline constexpr const char* build_commit = "@COMMIT@";
inline constexpr const char* build_compiler = R"~(@COMPILER@)~";
inline constexpr const char* build_flags = R"~(@FLAGS@)~";
]] @ONLY)
