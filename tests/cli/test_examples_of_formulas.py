"""The examples that have a formula file, each with a sound kernel and a faulty one."""

import pytest

from program import TOP, compile_plugin, ulpgate

PRODUCT = "size_t m, size_t n, size_t blocks, const float *x, const uint8_t *codes, const uint8_t *scales, float *y"
ROUTER = "size_t tokens, size_t experts, size_t k, const float *logits, int32_t *chosen, float *weights"


@pytest.mark.parametrize(
    ("stem", "function", "parameters"),
    [("block_scaled/product", "product", PRODUCT), ("router/router", "route", ROUTER)],
    ids=["product", "router"],
)
def test_the_sound_kernel_passes_and_the_faulty_one_fails(stem, function, parameters):
    formula = TOP / f"examples/{stem}.formula"
    assert len(formula.read_text().splitlines()) <= 10
    plugin = compile_plugin("./example.so", formula.with_suffix(".c"), "-O2")
    options = ("verify", "--formula", formula, "--plugin", plugin, "--effort", "quick", "--function")
    ulpgate(*options, f"void {function}({parameters})")
    assert "accuracy" in ulpgate(*options, f"void faulty_{function}({parameters})", status=1)
