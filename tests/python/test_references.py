"""A PyTorch or NumPy function as the reference: its formula, its example, its gradients and its cases."""

import numpy as np
import pytest

import ulpgate
from kernels import kinds, quick, softmax, softmax_from_zero

RANDOM = np.random.default_rng(0)
MATRIX = RANDOM.standard_normal((5, 40), np.float32)
SHORT = {"sizes": {"x0": (1, 9), "x1": (1, 40)}}


def scaled(x, weight, factor):
    centred = x - x.mean(1, keepdims=True)
    return centred * weight * factor


def test_the_formula_has_the_names_of_the_code():
    formula = ulpgate.formula_of(scaled, like=(MATRIX, MATRIX[0], 0.5), axes={"x": "rows cols"})
    assert "in weight[cols]: f32" in formula
    assert "centred[i < rows, j < cols] = " in formula
    assert "test_references.py:15: centred = x - x.mean(1, keepdims=True)" in formula


def test_sizes_that_are_equal_or_1_by_chance_stay_free():
    formula = ulpgate.formula_of(lambda a, b: a @ b, like=(MATRIX[:1, :5], MATRIX[:, :5]))
    assert "in a[a0, a1]: f32\nin b[a1, b1]: f32\nout y[a0, b1]: f32" in formula


def test_another_draw_of_the_example_gives_the_same_formula():
    formulas = {ulpgate.formula_of(np.log, like=RANDOM.random(5000)) for _ in range(3)}
    assert len(formulas) == 1
    assert "typical x: " in formulas.pop()


def test_a_sound_kernel_passes_and_reaches_the_example():
    report = quick(softmax, softmax, like=RANDOM.standard_normal((3, 6000), np.float32))
    assert report.passed, str(report)
    assert report.reach["x1"] == 6000


def test_a_case_replays_without_the_reference():
    report = quick(
        lambda x, power: softmax_from_zero(x) ** power, lambda x, power: softmax(x) ** power, like=(MATRIX, 2), **SHORT
    )
    case = report.findings[0].case
    assert ulpgate.replay(lambda x, power: softmax_from_zero(x) ** power, case).status == "fail"
    assert ulpgate.replay(lambda x, power: softmax(x) ** power, case).passed


def test_the_example_gives_the_realistic_region():
    def wrong_near_300(x):
        return np.where(np.abs(x - 300) < 5, x, 2 * x)

    report = quick(wrong_near_300, lambda x: 2 * x, like=300 + MATRIX.ravel())
    assert report.causes[0].is_realistic
    assert report.findings[0].region == "typical"


def test_require_and_an_index_keep_to_the_domain():
    def kernel(x, at):
        assert (x >= 1).all() and (at >= 0).all()
        return x[at]

    report = quick(kernel, lambda x, at: x[at], like=(2 + RANDOM.random(9), np.arange(4)), require="x >= 1")
    assert report.passed, str(report)
    assert "declined" not in str(report)


def test_the_kernel_may_overflow_where_the_reference_does():
    def ratio(x):
        return x * x / (1 + x * x)

    assert quick(ratio, ratio, like=MATRIX[0]).passed
    assert quick(lambda x: np.exp(x) / (1 + np.exp(x)), lambda x: 1 / (1 + np.exp(-x)), like=MATRIX[0]).status == "fail"


def test_an_input_that_the_reference_changes_is_judged():
    def update(x, step):
        x[:, 1:] -= step[:, :-1]

    assert quick(update, update, like=(MATRIX, MATRIX), **SHORT).passed
    assert quick(lambda x, step: None, update, like=(MATRIX, MATRIX), **SHORT).status == "fail"


def declining(is_declined):
    def kernel(x):
        assert not is_declined(x), "not for me"
        return softmax(x)

    return kernel


def test_a_kernel_may_decline_shapes():
    report = quick(declining(lambda x: x.shape[1] % 2), softmax, like=MATRIX)
    assert report.passed, str(report)
    assert report.reach["x1"] % 2 == 0
    assert "not for me" in str(report)


def test_declining_nearly_all_is_inconclusive():
    report = quick(declining(lambda x: x.shape != MATRIX.shape), softmax, like=MATRIX)
    assert report.status == "inconclusive"
    assert "declined" in report.reason


@pytest.mark.parametrize("is_declined", [lambda x: x.shape == MATRIX.shape, lambda x: x.min() < -1000])
def test_the_example_and_values_cannot_be_declined(is_declined):
    assert kinds(quick(declining(is_declined), softmax, like=MATRIX, **SHORT)) == {"crash"}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "needs example arguments"),
        ({"like": (1.0,)}, "must be a PyTorch or NumPy array"),
        ({"like": MATRIX[0]}, "raises on its own example"),
        ({"like": MATRIX, "backward": True}, "needs PyTorch"),
        ({"like": MATRIX, "axes": {"x": "n"}}, "has 2 axes"),
        ({"like": MATRIX, "axes": {"x": "n n"}}, "the size n is 40"),
        ({"like": MATRIX, "require": "z > 0"}, "'z' is not declared"),
        ({"like": MATRIX, "format": "f16"}, "the example's is f32"),
        ({"like": MATRIX, "scratch": "z"}, "scratch names 'z'"),
        ({"like": MATRIX, "at": {"n": 3}}, "no size 'n'"),
    ],
)
def test_a_mistake_is_named(keywords, message):
    with pytest.raises(ulpgate.UsageError, match=message):
        ulpgate.verify(softmax, lambda x: x.sum(1), **keywords)


def test_a_formula_takes_no_example():
    with pytest.raises(ulpgate.UsageError, match="'like' is for a function"):
        ulpgate.verify(softmax, "nn.softmax", like=MATRIX)


def gated(torch, slope_at_0=0.0, factor=1.0, uses_scratch=False):
    class Gate(torch.autograd.Function):
        @staticmethod
        def forward(context, x, weight):
            context.save_for_backward(x, weight)
            return x.relu() * weight

        @staticmethod
        def backward(context, g):
            x, weight = context.saved_tensors
            of_weight = (g * x.relu()).sum(0) * factor
            return (g.mul_(weight) if uses_scratch else g * weight) * torch.where(x == 0, slope_at_0, x > 0), of_weight

    return lambda x, weight: Gate.apply(x, weight)


def judged_with_gradients(torch, kernel, **keywords):
    like = torch.from_numpy(MATRIX), torch.from_numpy(MATRIX[0])
    return quick(
        kernel, lambda x, weight: x.relu() * weight, like=like, backward=True, shapes="all", **SHORT, **keywords
    )


def test_any_slope_passes_at_a_kink_and_scratch_can_be_stated(torch):
    report = judged_with_gradients(torch, gated(torch, slope_at_0=1.0, uses_scratch=True), scratch="grad_y")
    assert report.passed, str(report)


def test_a_finding_names_the_gradient(torch):
    report = judged_with_gradients(torch, gated(torch, factor=1.001, uses_scratch=True), time_limit=30)
    assert {finding.output for finding in report.findings} == {"grad_weight", ""}
    assert "the gradient of weight" in str(report)
    assert 'scratch="grad_y"' in str(report)


def test_a_module_gets_the_references_parameters(torch):
    class Mine(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.matrix, self.shift = torch.nn.Parameter(torch.zeros(3, 40)), torch.nn.Parameter(torch.zeros(3))

        def forward(self, x):
            return x @ self.matrix.T + self.shift

    report = quick(Mine(), torch.nn.Linear(40, 3), like=torch.from_numpy(MATRIX), backward=True, shapes="all")
    assert report.passed, str(report)


def test_a_random_reference_is_refused(torch):
    with pytest.raises(ulpgate.UsageError, match="random numbers"):
        ulpgate.formula_of(torch.nn.Dropout(), like=torch.from_numpy(MATRIX))
    with pytest.raises(ulpgate.UsageError, match="random numbers"):
        quick(abs, lambda x: x + torch.rand_like(x), like=torch.from_numpy(MATRIX))


@pytest.mark.parametrize(("leak", "status"), [(0, "pass"), (1, "fail")])
def test_an_input_that_no_gradient_reaches_must_get_none(torch, leak, status):
    def kernel(x, w):
        return x * (w if leak else w.detach())

    like = torch.randn(9), torch.randn(9)
    report = quick(kernel, lambda x, w: x * w.detach(), like=like, backward=True, sizes={"x0": (1, 9)}, shapes="all")
    assert report.status == status, str(report)


def test_a_jump_is_no_kink(torch):
    def reference(x):
        return torch.where(x > 0, x + 1, 0)

    def kernel(x):
        return reference(x) + (x - x.detach()) * (x == 0)

    report = quick(kernel, reference, like=torch.randn(9), backward=True, sizes={"x0": (1, 9)}, shapes="all")
    assert {finding.output for finding in report.findings} == {"grad_x"}


def test_a_number_is_rounded_to_a_narrow_type_as_numpy_rounds_it():
    def shifted(x):
        return x - 0.1

    report = quick(shifted, shifted, like=MATRIX[0].astype("f2") / 8)
    assert report.passed, str(report)


def test_a_label_that_the_reference_tests_for_is_swept():
    def reference(x, at):
        return np.where(at == 255, 0, x[np.where(at == 255, 0, at)])

    like = MATRIX[0], np.array([3, 255, 7])
    assert quick(reference, reference, like=like, sizes={"x0": (1, 40)}).passed
    assert quick(lambda x, at: x[at % len(x)], reference, like=like, sizes={"x0": (1, 40)}).status == "fail"
