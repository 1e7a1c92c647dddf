// A process can be slow from start to end, through its place in memory or a neighbour on its core, and its
// own repetitions cannot show that. So they are spread over rounds, each in a fresh process.
#pragma once

#include <string>
#include <vector>

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// How many of `total` repetitions each round gets.
std::vector<std::size_t> split_into_rounds(std::size_t total);

/// Joins the files of several rounds into one, as if each benchmark had run once, and adds who made it.
std::string join_rounds(const std::vector<std::string>& parts, const Provenance& provenance,
                        const std::vector<std::string>& gpu_backends);

}  // namespace ulpgate
