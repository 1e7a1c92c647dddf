"""What a kernel is called with, and what it may return."""

import ctypes
import functools
import importlib.util
import linecache
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import numpy as np
import pytest

import ulpgate
from kernels import DOUBLE, kinds, on_one_case, quick, softmax

FACTOR = 2


def scaled(x):
    return FACTOR * x


def test_a_function_is_judged_with_its_globals_as_they_are_now(monkeypatch):
    monkeypatch.setitem(globals(), "FACTOR", 3)
    assert quick(scaled, "y = 3 * x").passed


def test_a_closure_and_a_class_from_main():
    script = """
import ulpgate
class Scale:
    def __call__(self, x): return 2 * x
def twice(kernel): return lambda x: kernel(kernel(x))
print(ulpgate.verify(twice(Scale()), "y = 4 * x", effort="quick").status)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "pass\n"


def test_a_notebooks_traceback_shows_its_source(monkeypatch):
    cell = ["def kernel(x):\n", "    return 2 * x + 0 * x[0]\n"]
    monkeypatch.setitem(linecache.cache, "<cell-1>", (0, None, cell, "<cell-1>"))
    notebook = {"__name__": "__main__"}
    exec(compile("".join(cell), "<cell-1>", "exec"), notebook)
    (finding,) = quick(notebook["kernel"], DOUBLE).findings
    assert (finding.kind, finding.sizes) == ("crash", {"n": 0})
    assert "return 2 * x + 0 * x[0]" in finding.detail
    assert "IndexError" in finding.detail
    assert "_worker" not in finding.detail


def test_an_extension_that_was_built_on_the_fly(case):
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").exists():
        pytest.skip("Python's headers are not installed")
    Path("twice.c").write_text("""
        #include <Python.h>
        static PyObject* twice(PyObject* module, PyObject* x) { return PyNumber_Add(x, x); }
        static PyMethodDef functions[] = {{"twice", twice, METH_O}, {0}};
        static PyModuleDef module = {PyModuleDef_HEAD_INIT, "on_the_fly", 0, 0, functions};
        PyMODINIT_FUNC PyInit_on_the_fly(void) { return PyModuleDef_Init(&module); }""")
    subprocess.check_call(["cc", "-shared", "-fPIC", f"-I{headers}", "twice.c", "-o", "on_the_fly.so"])
    spec = importlib.util.spec_from_file_location("on_the_fly", Path("on_the_fly.so").absolute())
    extension = importlib.util.module_from_spec(spec)
    on_one_case(lambda x: extension.twice(x), case)
    on_one_case(extension.twice, case)


def test_out_is_written_between_guards():
    def overruns(x, out):
        np.multiply(x, 2, out=out)
        if len(x):
            ctypes.memset(out.ctypes.data + out.nbytes, 0, 4)

    def skips_the_last(x, out):
        out[:-1] = 2 * x[:-1]

    assert quick(lambda x, out: np.multiply(x, 2, out=out), DOUBLE, in_place={"y": "x"}).passed
    assert kinds(quick(skips_the_last, DOUBLE)) == {"unwritten"}
    # Each crash costs a worker, so the kernel is given just one case.
    case = quick(lambda x: 3 * x, DOUBLE).findings[0]
    assert kinds(ulpgate.replay(overruns, case)) == {"out-of-bounds"}


def test_a_changed_input_is_found():
    assert kinds(quick(lambda x: np.multiply(x, 2, out=x), DOUBLE)) == {"input-changed"}


def test_strides_are_tried_only_where_they_are_allowed():
    def needs_no_gaps(x):
        assert x.flags.c_contiguous
        return softmax(x)

    assert quick(needs_no_gaps, "nn.softmax").passed
    assert quick(softmax, "nn.softmax", strides=True, negative_strides=True).passed
    finding = quick(needs_no_gaps, "nn.softmax", strides=["x"]).findings[0]
    assert "stride" in finding.code
    assert ulpgate.replay(needs_no_gaps, finding).status == "fail"


def test_several_outputs_come_in_declared_order():
    formula = "in x[n]\ninout a[n]\nout b[n]\na = 2 * x\nb = a"
    assert quick(lambda x, a: (2 * x, a), formula).passed
    assert quick(lambda x, a: (a, 2 * x), formula).status == "fail"


def test_an_inout_array_may_be_updated_in_place():
    def axpy(alpha, x, y):
        assert type(alpha) is float
        y += alpha * x

    assert quick(axpy, "blas.axpy").passed
    assert quick(lambda alpha, x, y: None, "blas.axpy").status == "fail"


def test_a_size_is_passed_by_name():
    formula = "in x[n]\nout y[n, copies]\ny[i, j] = x[i]"
    assert quick(lambda x, copies: np.repeat(x[:, None], copies, 1), formula).passed


def test_constants_sizes_and_types_are_kept_to_and_shown():
    def rms_norm(x, weight, eps):
        assert (x.shape[1], x.dtype, weight.dtype) == (24, np.float16, np.float32)
        wide = x.astype(np.float32)
        return wide / np.sqrt((wide * wide).mean(1, keepdims=True) + 1e-5) * weight

    choices = {"constants": {"eps": 1e-5}, "sizes": {"cols": 24}, "types": {"weight": "f32", "y": "f32"}}
    report = quick(rms_norm, "nn.rms_norm", format="f16", **choices)
    assert report.passed, str(report)
    assert {"cols is always 24", "eps is always 1e-05"} <= set(report.notes)


@pytest.mark.parametrize(
    ("kernel", "got"),
    [
        (lambda x: 2 * x.astype(np.float64), "dtype float64"),
        (lambda x: 2 * x[None], "shape (1, 1)"),
        (lambda x: None, "returned None"),
    ],
)
def test_a_wrong_result_says_what_was_wanted(kernel, got):
    (finding,) = quick(kernel, DOUBLE, sizes={"n": (1, None)}).findings
    assert got in finding.detail
    assert "wanted shape (1,) and dtype float32" in finding.detail


@pytest.mark.parametrize(
    ("kernel", "formula", "options", "message"),
    [
        (softmax, "nn.sofmax", {}, "nn.softmax"),
        (softmax, "nn", {}, "exactly one formula"),
        (softmax, "y = exq(x)", {}, r"\^"),
        (softmax, "nn.softmax", {"format": "f17"}, "bf16"),
        (softmax, "nn.softmax", {"arrays": "tensorflow"}, "torch"),
        (softmax, "nn.softmax", {"device": "cuda"}, "numpy has no arrays on cuda"),
        (softmax, "nn.softmax", {"strides": ["z"]}, "no array 'z'"),
        (softmax, "nn.softmax", {"sizes": {"n": 3}}, "no size 'n'"),
        (softmax, "nn.softmax", {"constants": {"x": 3}}, "cannot be a constant"),
        (softmax, "nn.softmax", {"alignment": 3}, "power of two"),
        (scaled, "in x[n]: f32\nout y[n]: f32\ny = 2 * x", {"format": "f16"}, "no array has that type"),
        (scaled, "nn.matmul", {}, "inputs are a, b"),
        (lambda x, scale: x, DOUBLE, {}, "parameter 'scale'"),
        (functools.partial(scaled, threading.Lock()), DOUBLE, {}, "cannot be sent to a worker"),
    ],
)
def test_a_mistake_is_a_usage_error(kernel, formula, options, message):
    with pytest.raises(ulpgate.UsageError, match=message):
        quick(kernel, formula, **options)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="did you mean 'budget'"):
        quick(scaled, DOUBLE, budgte=8)
