"""Does what the manual shows, one page in one scratch folder.

A block whose first line is a comment with a file name becomes that file. An `sh` block is run, and a command
that ends in `# exit N` must exit so. A `bash` block needs a GPU, a cluster or a build of its own, so only its
syntax and its options are checked. The `ulpgate` steps of a `yaml` recipe are run for each of its shards.
"""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from gauge_files import ildg
from program import BUILD, TOP, ULPGATE, call, ulpgate, write

PAGES = [
    TOP / "README.md",
    TOP / "CONTRIBUTING.md",
    *sorted((TOP / "docs").rglob("*.md")),
    *sorted((TOP / "reports/published").rglob("*.md")),
]
SILU = "#include <math.h>\nfloat silu(float x) { return x / (1 + expf(-x)); }\n"


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)


def commands(script):
    return [line for line in script.replace("\\\n", " ").splitlines() if line.strip() and not line.startswith("#")]


def recipe_commands(recipe):
    """In the order of the jobs, for GitHub's syntax and GitLab's."""
    for job in recipe.get("jobs", recipe).values():
        if not isinstance(job, dict):
            continue
        lines = job.get("script") or [step["run"] for step in job.get("steps", []) if "run" in step]
        shards = job.get("parallel") or len(job.get("strategy", {}).get("matrix", {}).get("shard", [1]))
        for shard in range(1, shards + 1):
            for line in lines:
                if not line.startswith("apt-get"):
                    yield (
                        f"CI_NODE_INDEX={shard} CI_NODE_TOTAL={shards} CI_COMMIT_SHORT_SHA=3f2a1c GITHUB_STEP_SUMMARY=step.md; "
                        + line.replace("${{ matrix.shard }}", str(shard))
                    )


@pytest.fixture(autouse=True)
def checkout(monkeypatch, compiler_cache):
    """Makes the scratch folder look like the folders that the manual speaks of."""
    Path("examples").symlink_to(TOP / "examples")
    Path("ulpgate").mkdir()
    for script in ("run", "ulpgate/run"):
        Path(script).symlink_to(ULPGATE)
    monkeypatch.setenv("PATH", f"{ULPGATE.parent}:{Path(sys.executable).parent}", prepend=":")


def shell(command):
    status = re.search(r"# exit (\d)", command)
    return call("bash", "-ec", command, status=int(status[1]) if status else 0)


def check_options(script):
    call("bash", "-n", input=script)
    for subcommand, rest in re.findall(r"(?:ulpgate|/run) (?!test|build)([a-z]+) (.*)", "\n".join(commands(script))):
        for option in re.findall(r"--[a-z]+", rest):
            assert option in ulpgate(subcommand, "--help")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_a_page_can_be_followed(page, monkeypatch):
    if "find_package(ulpgate" in page.read_text():
        call("cmake", "--install", BUILD, "--prefix", "prefix")
        monkeypatch.setenv("CMAKE_PREFIX_PATH", str(Path("prefix").absolute()))
    for language, body in blocks(page):
        if name := re.match(r"(?://|#) ([\w.]+\.\w+)\n", body):
            write(name[1], body)
        if language == "sh":
            for command in commands(body):
                shell(command)
        elif language == "bash":
            check_options(body)
        elif language == "yaml":
            steps = list(recipe_commands(yaml.safe_load(body)))
            assert steps
            for command in steps:
                shell(command)
        else:
            assert name or language == "text", f"nothing checks this block:\n{body}"


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"`+[^`]*`+", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_a_red_job_on_github_saves_its_cache():
    recipe = next(yaml.safe_load(body) for _, body in blocks(TOP / "docs/reference/ci.md") if "runs-on" in body)
    (save,) = (
        step for step in recipe["jobs"]["shards"]["steps"] if step.get("uses", "").startswith("actions/cache/save")
    )
    assert "always()" in save["if"]


def test_every_subcommands_example_runs():
    call(
        "cc", "-O2", "-shared", "-fPIC", write("silu.c", SILU), "examples/c_plugin/stout_exp.c", "-o", "mine.so", "-lm"
    )
    write("a.fasta", ">a\nACGT\n>b\nACGA\n>c\nTCGA\n")
    write("a.nwk", "(a:0.1,b:0.2,c:0.3);")
    write("config.lime", ildg(np.broadcast_to(np.eye(3, dtype=complex), (2, 2, 2, 2, 4, 3, 3)), True))
    write("ulpgate.toml", "")
    examples = {
        subcommand: " ".join(re.search(r"Example:\s+(.*)", ulpgate(subcommand, "--help"), re.S)[1].split())
        for subcommand in re.findall(r"^  ([a-z]+) ", ulpgate("--help"), re.M)
    }
    shell(examples.pop("export"))
    for inputs in Path().glob("sweep/**/q.npy"):
        shutil.copy(inputs, inputs.with_name("u.npy"))
    ulpgate("verify", "stout.exp/f64", "--backend", "classic", "--effort", "quick", "--out", "report", status=1)
    shutil.copy(next(Path().glob("report/cases/*.json")), Path("a.case.json"))
    for shard in (1, 2, 3):
        ulpgate("verify", "phylo.sum", "--effort", "quick", "--shard", f"{shard}/3", "--out", f"shard-{shard}")
    for folder in ("old", "new", "records"):
        ulpgate("bench", "phylo.sum", "--size", "l2", "--backend", "scalar", "--repetitions", 1, "--out", folder)

    # The outputs above are wrong, so is the classic kernel, and one repetition tells nothing.
    statuses = {"check": 1, "hunt": 1, "compare": 3}
    for subcommand, example in examples.items():
        shell(f"{example} # exit {statuses.get(subcommand, 0)}")
