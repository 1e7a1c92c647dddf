"""Complex kernels, transforms and `measure norm`, through NumPy and PyTorch."""

import numpy as np
import pytest

import ulpgate

F32, C64 = np.float32, np.complex64
PAIR = "in a[n]: complex, b[n]: complex; out y[n]: complex; "
ONE = "in z[n]: complex; out y[n]: complex; "
DOT = "in x[n]: complex, y[n]: complex; out s: complex; s = sum(x * y)"
WINOGRAD = "in x[n, 4], f[3]; out y[n, 2]; require 1 <= abs(f) <= 2; y[i, j] = sum(u < 3: x[i, j + u] * f[u])"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def verify(kernel, formula, **keywords):
    return ulpgate.verify(kernel, formula, effort="quick", **keywords)


def joined(re, im):
    """Keeps the signs of zeros, which re + 1j * im would not."""
    return np.stack((re, im), -1).view(C64)[..., 0]


def three_multiplications(x, y, multiply=np.multiply):
    ac, bd = multiply(x.real, y.real), multiply(x.imag, y.imag)
    return joined(ac - bd, multiply(x.real + x.imag, y.real + y.imag) - ac - bd)


def smith(x, y):
    swap = abs(y.real) < abs(y.imag)
    x, y = (np.where(swap, joined(z.imag, -z.real), z) for z in (x, y))
    ratio = y.imag / y.real
    divisor = y.real + y.imag * ratio
    return joined((x.real + x.imag * ratio) / divisor, (x.imag - x.real * ratio) / divisor)


def in_order(a, b):
    return np.cumsum(np.append(F32(0), a * b), dtype=F32)[-1]


def four_accumulators(x, y):
    re = in_order(x.real, y.real) - in_order(x.imag, y.imag)
    return joined(re, in_order(x.real, y.imag) + in_order(x.imag, y.real))


def by_halves(twiddles):
    def transform(x):
        columns = x.reshape(1, -1)
        while columns.shape[1] > 1:
            even, odd = np.split(columns, 2, axis=1)
            odd = twiddles(len(columns))[:, None] * odd
            columns = np.vstack((even + odd, even - odd))
        return columns[:, 0].copy()

    return transform


def tabled(half):
    return np.exp(-1j * np.pi * np.arange(half) / half).astype(C64)


def running(half):
    return np.cumprod(np.append(C64(1), np.full(half - 1, np.exp(-1j * np.pi / half), C64)))


def winograd(x, f, half=0.5):
    d0, d1, d2, d3 = x.T
    m1, m2 = (d1 + d2) * ((f[0] + f[1] + f[2]) * F32(half)), (d2 - d1) * ((f[0] - f[1] + f[2]) * F32(half))
    return np.stack(((d0 - d2) * f[0] + m1 + m2, m1 - m2 - (d1 - d3) * f[2]), 1)


def mixed_pairs(x):
    total, difference = x[:, 0] + x[:, 1], x[:, 0] - x[:, 1]
    return F32(1.5) * np.stack((total + difference, total - difference), 1)


def by_transforms(x, f):
    length = len(x) + len(f) - 1
    padded = 1 << (length - 1).bit_length()
    return np.fft.irfft(np.fft.rfft(x, padded) * np.fft.rfft(f, padded), padded)[:length].astype(F32)


CONVOLUTION = """in x[n], f[k]; out y[n + k - 1]; require 1 <= k <= 5, k <= n; measure norm
                 y[i] = sum(u < k: if(0 <= i - u < n, x[i - u], 0) * f[u])"""
TRIPLED = "in x[n, 2]; out y[n, 2]; y = 3 * x"
POWERS_OF_TWO = "in x[n]: complex; out y[n]: complex; require n >= 1, n & (n - 1) == 0; y = fft(x)"
SOUND = {
    "product": (np.multiply, PAIR + "y = a * b"),
    "three multiplications": (three_multiplications, PAIR + "y = a * b"),
    "quotient": (np.divide, PAIR + "y = a / b"),
    "Smith's quotient": (smith, PAIR + "y = a / b"),
    "root": (np.sqrt, ONE + "y = sqrt(z)"),
    "root of a computed value": (lambda z: np.sqrt(1 - z * z), ONE + "require abs(z) <= 1e6; y = sqrt(1 - z^2)"),
    "half a plane": (lambda z: np.log(joined(abs(z.real), z.imag)), ONE + "require re(z) > 0; y = log(z)"),
    "undeclared": (lambda t: joined(np.cos(t), np.sin(t)), "y = exp(complex(0, t))"),
    "factor": (lambda a, z: C64(a) * z, "in a: complex, z[n]: complex; out y[n]: complex; y = a * z"),
    "four accumulators": (four_accumulators, DOT),
    "three accumulators": (lambda x, y: three_multiplications(x, y, in_order), DOT),
    "fft": (np.fft.fft, "signal.fft"),
    "ifft": (np.fft.ifft, "signal.ifft"),
    "rfft": (np.fft.rfft, "signal.rfft"),
    "tabled twiddles": (by_halves(tabled), POWERS_OF_TWO),
    "convolution": (
        lambda a, b: np.fft.ifft(np.fft.fft(a) * np.fft.fft(b)),
        PAIR + "require 1 <= n <= 300; y = ifft(fft(a) * fft(b))",
    ),
    "short convolution by long transforms": (by_transforms, CONVOLUTION),
    "Winograd": (winograd, WINOGRAD + "; measure norm"),
    "mixed pairs": (mixed_pairs, TRIPLED + "; measure norm"),
}
WRONG = {
    "quotient that overflows": (lambda a, b: a * b.conj() / (b.real**2 + b.imag**2), PAIR + "y = a / b"),
    "small turn": (lambda a, b: a * b * C64(1 + 4e-6j), PAIR + "y = a * b"),
    "zero without its sign": (lambda z: np.sqrt(joined(z.real, z.imag + F32(0))), ONE + "y = sqrt(z)"),
    "modulus that overflows": (lambda z: np.sqrt(z.real**2 + z.imag**2), "in z[n]: complex; out y[n]; y = abs(z)"),
    "conjugate": (np.vdot, DOT),
    "a path for large primes": (lambda x: np.fft.fft(x) * (1.001 if x.size == 1009 else 1), "signal.fft"),
    "other direction": (lambda x: np.fft.ifft(x, norm="forward"), "signal.fft"),
    "running twiddles": (by_halves(running), POWERS_OF_TWO),
    "mixed pairs, value by value": (mixed_pairs, TRIPLED),
    "Winograd, with a rough half": (lambda x, f: winograd(x, f, 0.500004), WINOGRAD + "; measure norm"),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_kernel_passes(name):
    report = verify(*SOUND[name])
    assert report.status == "pass", report


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_kernel_fails(name):
    report = verify(*WRONG[name])
    assert report.status == "fail", report


def test_a_finding_has_complex_inputs_that_show_it():
    finding = verify(*WRONG["zero without its sign"], format="f32").findings[0]
    z = ulpgate.load_case(finding.case).inputs["z"]
    assert (z.dtype, z.shape) == (C64, (1,))
    assert z[0].real < 0
    assert z[0].imag == 0
    assert np.signbit(z[0].imag)
    made = {"np": np}
    exec(finding.code, made)
    assert made["z"].tobytes() == z.tobytes()


def test_tensors_of_any_layout(torch):
    formula = "in a[m, k]: complex, b[k, n]: complex; out c[m, n]: complex; c[i, j] = sum(p < k: a[i, p] * b[p, j])"
    report = verify(lambda a, b: a @ b, formula, arrays="torch", strides=True)
    assert report.status == "pass", report


def test_narrow_parts_are_refused():
    with pytest.raises(ulpgate.UsageError, match="f32 or f64"):
        verify(np.conj, ONE + "y = conj(z)", format="f16")
