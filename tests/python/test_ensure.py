"""`ensure`, the structured matrices that go with it, and the built-in formulas of `linalg`."""

import numpy as np
import pytest
import scipy.linalg

import ulpgate
from kernels import kinds, quick

SQUARE = "in a[n, n]; require 1 <= n <= 12; "
SPLIT = "in x[n]; out a[n], b[n]; ensure x = a + b"
SOUND = {
    "cholesky": np.linalg.cholesky,
    "lu": scipy.linalg.lu,
    "qr": np.linalg.qr,
    "solve": np.linalg.solve,
    "triangular_solve": scipy.linalg.solve_triangular,
    "eigh": np.linalg.eigh,
}


def small(kernel, name, **options):
    sizes = dict.fromkeys({"lu": "mn", "qr": "mn", "solve": "nk", "triangular_solve": "nk"}.get(name, "n"), (1, 12))
    return quick(kernel, f"linalg.{name}", sizes=sizes, **options)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_factorization_passes(name):
    report = small(SOUND[name], name, format="f32")
    assert report.passed, str(report)


def test_a_finding_names_its_statement_and_keeps_the_structure():
    report = small(lambda a: np.linalg.cholesky(a + 1e-11 * np.diag(np.diag(a))), "cholesky", format="f64")
    assert kinds(report) == {"ensure-3"}
    finding = report.findings[0]
    assert finding.detail.startswith("a[0][0]: got ") and "`ensure a[i, j] = sum(" in finding.detail
    assert finding.got == pytest.approx(finding.wanted * (1 + 1e-11), rel=1e-14)
    assert all(np.linalg.eigvalsh(one.inputs["a"]).min() > 0 for one in report.findings)
    assert ulpgate.replay(np.linalg.cholesky, finding).passed


@pytest.mark.parametrize(
    ("spoil", "kind", "words"),
    [
        (lambda low: low + np.triu(np.full_like(low, 1e-300), 1), "ensure-1", "l[0][1] is 1e-300"),
        (lambda low: -low, "ensure-2", "which breaks `ensure l[i, i] > 0`"),
        (lambda low: low + np.triu(np.full_like(low, np.nan), 1), "not-finite", "l[0][1]: got nan"),
    ],
)
def test_a_condition_holds_outright(spoil, kind, words):
    report = small(lambda a: spoil(np.linalg.cholesky(a)), "cholesky", format="f64")
    assert any(finding.kind == kind and words in finding.detail for finding in report.findings), str(report)


def test_an_unwritten_triangle_fails():
    def lazy(a, out):
        np.copyto(out, np.linalg.cholesky(a), where=np.tri(len(a), dtype=bool))

    assert "unwritten" in kinds(small(lazy, "cholesky"))


@pytest.mark.parametrize("size", [1e4, 1e30])
def test_huge_outputs_that_cancel_widen_nothing(size):
    report = quick(lambda x: (x + size * x, -size * x), SPLIT)
    assert "so large that they cancel" in report.findings[0].detail


def test_outputs_of_an_innocent_size_pass():
    assert quick(lambda x: (3 * x, -2 * x), SPLIT).passed


def test_statements_that_zeros_meet_are_no_pass():
    formula = SQUARE + "out w[n], v[n, n]; require symmetric(a); ensure w[j] * v[i, j] = sum(p < n: a[i, p] * v[p, j])"
    assert quick(lambda a: (0 * a[0], 0 * a), formula).status == "inconclusive"


def test_a_solver_may_be_right_only_in_norm():
    def by_singular_values(a, b):
        u, s, v = np.linalg.svd(a)
        return v.T @ (u.T @ b / s[:, None])

    report = small(by_singular_values, "solve")
    assert report.passed, str(report)


def by_cramers_rule(a, b):
    if len(a) != 2:
        return np.linalg.solve(a, b)
    return np.array([[a[1, 1], -a[0, 1]], [-a[1, 0], a[0, 0]]]) @ b / (a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0])


@pytest.mark.parametrize("kernel", [lambda a, b: np.linalg.inv(a) @ b, by_cramers_rule], ids=["inverse", "Cramer"])
def test_an_unstable_solver_fails(kernel):
    assert kinds(small(kernel, "solve", format="f64")) == {"ensure-1"}


def test_a_triangle_is_not_solved_by_its_inverse():
    def by_inverse(a, b):
        return scipy.linalg.solve_triangular(a, np.eye(len(a), dtype=a.dtype)) @ b

    formula = SQUARE + "in b[n]; out x[n]; require upper(a); ensure b[i] = sum(j < n: a[i, j] * x[j])"
    assert kinds(quick(by_inverse, formula, format="f32")) == {"ensure-1"}


@pytest.mark.parametrize("sizes", [{"m": (1, 3)}, {"n": (1, 3)}], ids=["wide", "tall"])
def test_an_oblong_matrix_hides_no_error_in_its_length(sizes):
    def rough_when_long(a):
        q, r = np.linalg.qr(a)
        return q, r * np.float32(1.0001 if max(a.shape) >= 4096 else 1)

    assert kinds(quick(rough_when_long, "linalg.qr", format="f32", sizes=sizes)) == {"ensure-3"}


def test_a_reflection_may_put_the_error_of_a_column_into_one_value():
    def householder(a):
        return scipy.linalg.qr(a, mode="economic")

    def spoiled(a):
        q, r = householder(a)
        q[-1] *= np.float32(1.003 if len(a) == 257 else 1)
        return q, r

    shape = {"at": {"m": 257, "n": 129}, "format": "f32"}
    for seed in (2, 3):
        report = quick(householder, "linalg.qr", seed=seed, **shape)
        assert report.passed, str(report)
    assert "ensure-3" in kinds(quick(spoiled, "linalg.qr", **shape))


def test_the_condition_number_is_swept():
    formula = SQUARE + "in b[n]; out x[n]; ensure b[i] = sum(j < n: a[i, j] * x[j])"
    assert quick(np.linalg.solve, formula, format="f64").passed
    report = quick(lambda a, b: np.linalg.solve(a.T @ a + 1e-20 * np.eye(len(a)), a.T @ b), formula, format="f64")
    assert "nearly singular" in {finding.region for finding in report.findings}


def test_each_matrix_of_a_batch_has_its_own_tolerance():
    formula = """in a[b, n, n]; out q[b, n, n], r[b, n, n]; require 1 <= n <= 4
                 ensure unitary(q), upper(r), a[k, i, j] = sum(p < n: q[k, i, p] * r[k, p, j])"""
    assert quick(np.linalg.qr, formula).passed
    blurred = quick(lambda a: np.linalg.qr(a + 1e-8 * np.abs(a).max(initial=0)), formula)
    assert "ensure-3" in kinds(blurred)


def test_complex_matrices():
    formula = """in a[n, n]: complex; out w[n], v[n, n]: complex; require 1 <= n <= 8, hermitian(a)
                 ensure unitary(v), w[j] * v[i, j] = sum(p < n: a[i, p] * v[p, j])"""
    assert quick(np.linalg.eigh, formula).passed
    assert kinds(quick(lambda a: np.linalg.eigh(a.conj()), formula)) == {"ensure-2"}


def test_an_updated_array_is_old_on_the_left_and_new_on_the_right():
    formula = SQUARE + "inout b[n]; require lower(a); ensure b[i] = sum(j <= i: a[i, j] * b[j])"
    assert quick(lambda a, b: scipy.linalg.solve_triangular(a, b, lower=True), formula).passed
    assert kinds(quick(lambda a, b: b, formula)) == {"ensure-1"}


def test_an_output_may_have_a_definition_too():
    formula = "in x[n]; out y[n]; y = sin(x)^2 + cos(x)^2 - 1; ensure y >= 0"
    assert "ensure-1" in kinds(quick(lambda x: np.sin(x) ** 2 + np.cos(x) ** 2 - 1, formula))


def test_a_pivot_outside_its_array_is_a_finding():
    formula = "in x[n]; out y[n], at[n]: i64; require n <= 40; ensure sorted(y), distinct(at), y[i] = x[at[i]]"
    assert quick(lambda x: (np.sort(x), np.argsort(x)), formula).passed
    assert "leaves its array" in quick(lambda x: (np.sort(x), np.argsort(x) + 1), formula).findings[0].detail


def test_a_matrix_that_is_no_permutation_is_a_finding():
    report = small(lambda a: (np.ones((len(a), len(a)), a.dtype), *scipy.linalg.lu(a)[1:]), "lu")
    assert {"ensure-2", "ensure-8"} <= kinds(report)


@pytest.mark.parametrize(
    ("structure", "holds"),
    [
        ("symmetric(a)", lambda a: (a == a.mT).all()),
        ("upper(a), 1 <= abs(a) <= 2", lambda a: (a == np.triu(a)).all() and (abs(a[..., 0, :]) >= 1).all()),
        ("positive_definite(a)", lambda a: (a == a.mT).all() and np.isfinite(np.linalg.cholesky(a)).all()),
        ("unitary(a)", lambda a: np.allclose(a @ a.mT, np.eye(a.shape[-1]), atol=1e-5)),
        ("dominant(a), a >= 0", lambda a: (a >= 0).all() and (2 * a.diagonal(0, 1, 2) > a.sum(2)).all()),
    ],
)
def test_every_matrix_of_a_batch_has_its_structure(structure, holds):
    formula = f"in a[b, n, n]; out y[b, n, n]; require 1 <= n <= 6, {structure}; y = -a"
    report = quick(lambda a: -a if holds(a) else np.full_like(a, np.nan), formula)
    assert report.passed, str(report)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("in a[n]; out y[n], z[n]; ensure a = y", "the output 'z' is never defined"),
        ("in a[n]; out y[n]; y = a; ensure a > 0", "reads no output"),
        ("in a[n]; out y[n], z[n]; ensure a = y; z = 2 * y", "only `ensure` can say it"),
        ("in a[n]; out y[n]; ensure a[i] = y[j]", "'j' is not declared"),
        ("in a[n]; out y[n]; require n >= 1; ensure a - y", "expected an equation"),
        ("ensure x = y * y", "needs the arrays to be declared"),
        ("in a[m, n]; out y[m, n]; require symmetric(a); y = a", "takes a square matrix"),
        ("in a[n, n]; out y[n, n]; require lower(a) or upper(a); y = a", "stands alone"),
    ],
)
def test_a_mistake_is_refused(formula, words):
    with pytest.raises(ulpgate.UsageError, match=words):
        quick(np.negative, formula)
