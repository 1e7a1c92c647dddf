"""What a failure shows: in an exception, in a notebook, and in pytest."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ulpgate
from kernels import quick, softmax, softmax_from_zero
from program import TOP


def test_a_failure_can_be_pasted_and_replayed():
    with pytest.raises(AssertionError) as raised:
        ulpgate.assert_accurate(lambda x: np.log(1 + x), "math.log1p", effort="quick")
    report, text = raised.value.report, str(raised.value)
    finding = report.findings[0]
    assert (finding.kind, finding.region) == ("accuracy", "Gaussian")
    (x,) = finding.inputs["x"]
    assert finding.got == np.log(1 + finding.inputs["x"])[0]
    assert finding.wanted == pytest.approx(np.log1p(float(x)), rel=1e-14)
    assert all(part in text for part in (finding.code, f"got {finding.got}", f"wanted {finding.wanted}"))
    replay = re.search(r"ulpgate\.replay\(.*", text)[0]
    assert eval(replay, {"ulpgate": ulpgate, "kernel": lambda x: np.log(1 + x)}).status == "fail"
    assert eval(replay, {"ulpgate": ulpgate, "kernel": np.log1p}).passed
    assert str(pickle.loads(pickle.dumps(raised.value))) == text
    assert "<iframe" in report._repr_html_()
    assert "math.log1p" in report.html


@pytest.mark.parametrize(
    ("kernel", "formula", "format"),
    [
        (softmax_from_zero, "nn.softmax", "bf16"),
        (lambda x: np.log(1 + x), "math.log1p", "f64"),
        (lambda x, label: x[:, 0], "nn.cross_entropy", "f32"),
        (lambda x: x[:200].sum(), "array.sum", "f32"),
    ],
)
def test_the_code_of_every_finding_gives_its_bits(kernel, formula, format):
    findings = quick(kernel, formula, format=format).findings
    assert findings
    for finding in findings:
        made = {"np": np, "ml_dtypes": ml_dtypes, "ulpgate": ulpgate}
        exec(finding.code, made)
        for name, array in finding.inputs.items():
            assert (made[name].shape, made[name].dtype) == (array.shape, array.dtype)
            assert made[name].tobytes() == array.tobytes()


def test_a_pass_leaves_no_files(temporary):
    assert quick(softmax, "nn.softmax").passed
    assert not list(temporary.iterdir())


def test_a_file_that_is_no_case_is_a_usage_error(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    for name in ("other.json", "absent.json"):
        with pytest.raises(ulpgate.UsageError, match=name):
            ulpgate.replay(softmax, name)


def test_pytest_sets_the_effort_and_gathers_one_report(pytester):
    pytester.makepyfile(
        test_mine="""
        import numpy as np, ulpgate
        def test_right():
            for format in ("f32", "f64"):
                assert ulpgate.assert_accurate(np.log1p, "math.log1p", format=format).effort == "quick"
        def test_wrong():
            ulpgate.assert_accurate(lambda x: np.log(1 + x), "math.log1p")
        def test_misspelt():
            ulpgate.assert_accurate(np.log1p, "math.logp1")
        """
    )
    run = pytester.runpytest_subprocess("--ulpgate-effort=quick", "--ulpgate-out=all")
    run.assert_outcomes(passed=1, failed=2)
    run.stdout.fnmatch_lines(["E * x = np.array(*", "*ulpgate: fail, in *index.html*"])
    report = json.loads((pytester.path / "all/report.json").read_text())
    assert {result["backend"].removeprefix("test_mine.py::"): result["status"] for result in report["results"]} == {
        "test_right": "pass",
        "test_right #2": "pass",
        "test_wrong": "fail",
    }
    assert "test_mine.py::test_misspelt: it ended without a verdict" in report["notes"]
    case = pytester.path / "all" / report["results"][-1]["findings"][0]["case"]
    assert ulpgate.replay(np.log1p, case).passed


def test_the_package_installs_the_command():
    command = Path(sys.executable).parent / "ulpgate"
    assert "exp(x[i, j])" in subprocess.check_output([command, "describe", "nn.softmax"], text=True)
    assert (Path(ulpgate.__file__).parent / "py.typed").exists()


def test_a_build_by_pip_names_every_missing_package():
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPFR", "pugixml")]
    run = subprocess.run(["cmake", "-S", TOP, "-B", "wheel", "-DSKBUILD=2", *absent], capture_output=True, text=True)
    assert run.returncode != 0
    assert "apt-get install libmpfr-dev libpugixml-dev\n" in run.stderr


def test_the_manuals_example_passes(pytester):
    (example,) = re.findall(r"^```python\n(.*?)^```$", (TOP / "docs/reference/python.md").read_text(), re.M | re.S)
    pytester.makepyfile(test_mine=example)
    pytester.runpytest("--ulpgate-effort=quick").assert_outcomes(passed=3)
