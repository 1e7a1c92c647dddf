"""`smear` reads every gauge format and agrees with a plain stout smearing in NumPy."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from gauge_files import dagger, ildg, lime, milc, nersc, plaquette, shifted
from program import BUILD, TOP, ULPGATE, call, checked, record, sum_plugin, ulpgate, write

EXTENTS = (4, 2, 3, 5)
# The example's kernel, followed by a fault.
EXP_PLUGIN = """
#define ulpgate_stout_exp_f64 right_exp
#include "%s"
#undef ulpgate_stout_exp_f64
int ulpgate_stout_exp_f64(size_t n, const double *q, double *u) { right_exp(n, q, u); %s; return 0; }
"""


def exponential(q):
    values, vectors = np.linalg.eigh(q)
    return vectors * np.exp(1j * values)[..., None, :] @ dagger(vectors)


def traceless_hermitian(m):
    h = (m + dagger(m)) / 2
    return h - np.trace(h, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) / 3


def smear(u, rho, directions):
    new = u.copy()
    for m in range(directions):
        staples = 0
        for n in set(range(directions)) - {m}:
            staples += u[..., n, :, :] @ shifted(u, m, n) @ dagger(shifted(u, n, m))
            staples += np.roll(dagger(u[..., n, :, :]) @ u[..., m, :, :] @ shifted(u, n, m), 1, 3 - n)
        new[..., m, :, :] = (
            exponential(traceless_hermitian(-1j * rho * staples @ dagger(u[..., m, :, :]))) @ u[..., m, :, :]
        )
    return new


NOISE = np.random.default_rng(1).normal(0, 0.3, (2, *EXTENTS[::-1], 4, 3, 3))
U = exponential(traceless_hermitian(NOISE[0] + 1j * NOISE[1]))


def smeared(content, *more):
    return checked(
        json.loads(ulpgate("smear", "--gauge", write("g", content), "--rho", 0.12, "--json", *more)), "measurement"
    )


def exp_plugin(fault):
    write("exp.c", EXP_PLUGIN % (TOP / "examples/c_plugin/stout_exp.c", fault))
    call("cc", "-O1", "-shared", "-fPIC", "exp.c", "-o", "exp.so", "-lm")


def test_every_format_gives_numpys_plaquette():
    for content, tolerance in (
        (nersc(U, ">c16", "IEEE64BIG"), 1e-14),
        (nersc(U, "<c16", "IEEE64LITTLE", 2), 1e-14),
        (nersc(U, "<c16", "IEEE64"), 1e-14),
        (nersc(U, ">c8", "IEEE32"), 1e-7),
        (nersc(U, ">c8", None, 2), 1e-7),
        (milc(U, "<"), 1e-7),
        (milc(U, ">"), 1e-7),
        (ildg(U, True), 1e-14),
        (ildg(U, False), 1e-14),
    ):
        assert smeared(content, "--backend", "scalar")["backends"]["scalar"] == pytest.approx(
            plaquette(smear(U, 0.12, 4)), abs=tolerance
        )


def test_ildg_as_other_writers_have_it():
    sizes = b"<precision>64</precision><lx>4</lx><ly>2</ly><lz>3</lz><lt>5</lt>"
    for xml, rows in (
        (b"<f><field>su3gauge</field><rows> 2 </rows>%s</f>" % sizes, 2),
        (b'<?xml version="1.0"?><f place="never closed><!-- <lx>9</lx> -->%s</f>\0' % sizes, 3),
        (b"<i:f>\r\n%s</i:f>" % sizes.replace(b"<l", b"<i:l").replace(b"</l", b"\r\n</i:l"), 3),
    ):
        content = lime({"ildg-format": xml, "ildg-binary-data": U[..., :rows, :].astype(">c16").tobytes()})
        assert smeared(content, "--backend", "scalar")["plaquette_before"] == pytest.approx(plaquette(U), abs=1e-14)


def test_extents_from_the_command_line():
    bare = [
        lime({"ildg-binary-data": U[..., :rows, :].astype(number).tobytes()})
        for rows in (2, 3)
        for number in (">c8", ">c16")
    ]
    for content in (*bare, nersc(U, ">c8", None, **{f"DIMENSION_{d}": None for d in (1, 2, 3, 4)})):
        assert smeared(content, "--lattice", "4,2,3,5", "--backend", "scalar")["plaquette_before"] == pytest.approx(
            plaquette(U), abs=1e-7
        )
        assert "give them with --lattice" in ulpgate("smear", "--gauge", "g", status=2)
    for content, extents, cause in (
        (bare[0], "4,2,3,7", "extents of --lattice"),
        (ildg(U, True), "2,4,3,5", "states the extents 4 x 2"),
        (bare[0], "4,2,3", "four positive"),
        (bare[0], "4,2,3,5,", "four positive"),
    ):
        assert cause in ulpgate("smear", "--gauge", write("g", content), "--lattice", extents, status=2)


@pytest.mark.parametrize(("off", "status"), [(9e-6, 0), (1.1e-5, 2)])
def test_a_headers_plaquette_may_be_slightly_off(off, status):
    content = nersc(U, ">c16", "IEEE64BIG", PLAQUETTE=f"{plaquette(U) + off:.10f}")
    ulpgate("smear", "--gauge", write("g", content), "--backend", "scalar", status=status)


def test_the_cold_start_finds_nan_at_zero():
    exp_plugin(
        "for (size_t i = 0; i < n; ++i) { double s = 0; for (int k = 0; k < 18; ++k) s += q[18 * i + k] * q[18 * i + k]; u[18 * i] *= s / s; }"
    )
    result = checked(json.loads(ulpgate("smear", "--plugin", "./exp.so", "--json", status=1)), "measurement")
    weak, cold = (result["other_fields"][start] for start in ("weak", "cold"))
    assert (result["results"][0]["status"], weak["verdict"], cold["verdict"]) == ("pass", "pass", "fail")
    assert float(cold["reference"]) == 1
    assert 1 - 1e-5 < weak["plaquette_before"] < float(weak["reference"]) < 1
    assert "2 x 3 x 2 x 4" in ulpgate(
        "smear", "--plugin", "./exp.so", "--start", "cold", "--lattice", "2,3,2,4", status=1
    )


def test_spatial_steps_on_a_plugin():
    result = smeared(ildg(U, True), "--spatial", "--steps", 2, "--plugin", BUILD / "lib/stout_exp.so")
    assert result["backends"]["plugin"] == pytest.approx(plaquette(smear(smear(U, 0.12, 3), 0.12, 3)), abs=1e-14)
    assert result["exponential"]["plugin"]["cases"] == 360


def test_damage_is_named():
    cases = [
        (nersc(U, ">c8", None, DIMENSION_4=2**40), "extents"),
        (nersc(U, ">c8", None, PLAQUETTE="0.1234"), "header's plaquette"),
        (nersc(U, ">c8", "IEEE32", CHECKSUM=None), "byte order"),
        (b"neither of the three formats", "not a NERSC, ILDG or MILC"),
    ]
    for whole in (nersc(U, ">c8", None), milc(U, "<"), ildg(U, True)):
        cases += [(whole[:-3000], "truncated"), (whole[:-3000] + bytes([whole[-3000] ^ 1]) + whole[-2999:], "checksum")]
    for content, cause in cases:
        assert cause in ulpgate("smear", "--gauge", write("g", content), "--rho", 0.1, status=2)


def test_a_plugin_that_is_never_called_does_not_pass():
    assert "plugin is required, and did not run" in ulpgate(
        "smear", "--plugin", sum_plugin("./sum.so"), "--backend", "scalar", status=3
    )


def test_a_wrong_plaquette_fails_in_every_file():
    # Only a whole time slice has this many links, so the calls that judge exp(iQ) by itself pass.
    exp_plugin("if (n == 96) u[0] += 1e-6")
    ulpgate("smear", "--gauge", write("g", ildg(U, True)), "--plugin", "./exp.so", "--out", "out", status=1)
    statuses = {result["operation"]: result["status"] for result in record("out/report.json")["results"]}
    assert statuses == {"stout.exp": "pass", "stout.smear": "fail"}
    assert "<failure" in Path("out/junit.xml").read_text()
    for page in ("summary.md", "index.html"):
        assert "the plaquette" in (Path("out") / page).read_text()


def test_the_report_outlives_a_closed_output():
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run(
        [
            "stdbuf",
            "-o0",
            ULPGATE,
            "smear",
            "--gauge",
            write("g", ildg(U, True)),
            "--backend",
            "scalar",
            "--out",
            "out",
        ],
        stdout=writer,
        stderr=subprocess.DEVNULL,
        check=False,
    )
    os.close(writer)
    assert record("out/report.json")["verdict"] == "pass"


def test_a_generated_field():
    assert re.search(r"(?s)generated.*c1 = 0.004 +\d", ulpgate("smear"))
