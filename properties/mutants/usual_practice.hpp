// A conventional test, to count how many mutants it would have caught.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/process.hpp>

namespace ulpgate::mutants {

/// The test that a careful person writes: unguarded calls at a dozen sizes, on realistic, uniform, tiny and
/// huge inputs and on zeros and ones, compared with the exact result at 1e-11, 1e-4 or 1e-3 of its size for
/// f64, f32 or q16. A crash or a hang fails it too. A call that the sound kernel fails would not have been
/// kept.
bool passes_usual_practice(const std::string& backend, const std::string& operation_key,
                           const WorkerOptions& options);

void add_usual_practice_task(Catalog& catalog);

}  // namespace ulpgate::mutants
