// One reader for each program's output. They assign members one at a time, since GCC 12 frees a member twice
// when a later part of a braced initialiser throws.
#pragma once

#include <ulpgate/readers/runs/finished_run.hpp>
#include <ulpgate/readers/runs/run_text.hpp>

namespace ulpgate::phylo {

FinishedRun read_iqtree_run(const RunText& text);
FinishedRun read_raxml_ng_run(const RunText& text, const Alignment& alignment);
FinishedRun read_raxml_run(const RunText& text);
FinishedRun read_phyml_run(const RunText& file);

}  // namespace ulpgate::phylo
