"""Does what the manual shows, one page in one scratch folder.

A block whose first line is a comment with a file name becomes that file. An `sh` block is run, and a command
that ends in `# exit N` must exit so. A `bash` block needs a GPU, a cluster or a build of its own, so only its
syntax and its options are checked, and of a `python` block with no file name only the syntax. The steps of a
`yaml` recipe are run, but for those that install something or need git.
"""

import ast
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


def job_commands(job):
    """For GitHub's syntax and GitLab's."""
    return commands("\n".join(job.get("script") or [step["run"] for step in job["steps"] if "run" in step]))


def follow_recipe(recipe, done):
    """Leaves out the commands in `done`, which an earlier recipe of the page has run."""
    jobs = recipe.get("jobs", recipe)
    assert list(jobs) == ["wheel", "kernels"]
    check_options("\n".join(job_commands(jobs["wheel"])))
    steps = job_commands(jobs["kernels"])
    assert steps[0].startswith("pip install dist/ulpgate-")
    for command in steps[1:]:
        if command in done or command.startswith("git "):
            continue
        if command.startswith("ulpgate compare"):
            # On a busy machine any verdict may come, but no usage error.
            call("bash", "-o", "pipefail", "-ec", command.partition("||")[0], status=(0, 1, 3))
        else:
            shell(f"GITHUB_STEP_SUMMARY=step.md; {command}")
    done.update(steps)


@pytest.fixture(autouse=True)
def checkout(monkeypatch, compiler_cache):
    """Makes the scratch folder look like the folders that the manual speaks of."""
    Path("examples").symlink_to(TOP / "examples")
    Path("ulpgate").mkdir()
    Path("run").symlink_to(ULPGATE)
    for variable in ("GITHUB_SHA", "CI_COMMIT_SHORT_SHA"):
        monkeypatch.setenv(variable, "3f2a1c9")
    monkeypatch.setenv("PATH", f"{ULPGATE.parent}:{Path(sys.executable).parent}", prepend=":")


def shell(command):
    status = re.search(r"# exit (\d)", command)
    return call("bash", "-ec", command, status=int(status[1]) if status else 0)


def check_options(script):
    call("bash", "-n", input=script)
    for subcommand, rest in re.findall(
        r"(?:ulpgate|/run) (?!test|build|wheel)([a-z]+) (.*)", "\n".join(commands(script))
    ):
        for option in re.findall(r"--[a-z]+", rest):
            assert option in ulpgate(subcommand, "--help")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_a_page_can_be_followed(page, monkeypatch):
    if "find_package(ulpgate" in page.read_text():
        call("cmake", "--install", BUILD, "--prefix", "prefix")
        monkeypatch.setenv("CMAKE_PREFIX_PATH", str(Path("prefix").absolute()))
    if "```fortran" in page.read_text() and not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    done = set()
    for language, body in blocks(page):
        if name := re.match(r"(?://|#|!) ([\w.]+\.\w+)\n", body):
            write(name[1], body)
        if language == "sh":
            for command in commands(body):
                shell(command)
        elif language == "bash":
            check_options(body)
        elif language == "yaml":
            follow_recipe(yaml.safe_load(body), done)
        elif language == "python":
            ast.parse(body)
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


def test_the_readme_lists_every_page():
    readme = (TOP / "README.md").read_text()
    for page in (TOP / "docs").rglob("*.md"):
        assert f"]({page.relative_to(TOP)})" in readme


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
