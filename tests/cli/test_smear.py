import json
import os
import subprocess
import unittest

import numpy as np
from testing.gauge_files import dagger, ildg, lime, milc, nersc, plaquette, shifted
from testing.harness import BUILD, TOP, ULPGATE, ProgramTest, checked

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
        new[..., m, :, :] = exponential(traceless_hermitian(-1j * rho * staples @ dagger(u[..., m, :, :]))) @ u[..., m, :, :]
    return new


class Smear(ProgramTest):
    noise = np.random.default_rng(1).normal(0, 0.3, (2, *EXTENTS[::-1], 4, 3, 3))
    u = exponential(traceless_hermitian(noise[0] + 1j * noise[1]))

    def smeared(self, content, *more):
        return checked(json.loads(self.ulpgate("smear", "--gauge", self.write("g", content), "--rho", 0.12, "--json", *more)), "measurement")

    def exp_plugin(self, fault):
        self.write("exp.c", EXP_PLUGIN % (TOP / "examples/c_plugin/stout_exp.c", fault))
        self.call("cc", "-O1", "-shared", "-fPIC", "exp.c", "-o", "exp.so", "-lm")

    def test_every_format_gives_numpys_plaquette(self):
        u = self.u
        for content, tolerance in ((nersc(u, ">c16", "IEEE64BIG"), 1e-14), (nersc(u, "<c16", "IEEE64LITTLE", 2), 1e-14),
                                   (nersc(u, "<c16", "IEEE64"), 1e-14), (nersc(u, ">c8", "IEEE32"), 1e-7), (nersc(u, ">c8", None, 2), 1e-7),
                                   (milc(u, "<"), 1e-7), (milc(u, ">"), 1e-7), (ildg(u, True), 1e-14), (ildg(u, False), 1e-14)):
            self.assertAlmostEqual(self.smeared(content, "--backend", "scalar")["backends"]["scalar"], plaquette(smear(u, 0.12, 4)), delta=tolerance)

    def test_ildg_as_other_writers_have_it(self):
        sizes = b"<precision>64</precision><lx>4</lx><ly>2</ly><lz>3</lz><lt>5</lt>"
        for xml, rows in ((b"<f><field>su3gauge</field><rows> 2 </rows>%s</f>" % sizes, 2),
                          (b'<?xml version="1.0"?><f place="never closed><!-- <lx>9</lx> -->%s</f>\0' % sizes, 3),
                          (b"<i:f>\r\n%s</i:f>" % sizes.replace(b"<l", b"<i:l").replace(b"</l", b"\r\n</i:l"), 3)):
            content = lime({"ildg-format": xml, "ildg-binary-data": self.u[..., :rows, :].astype(">c16").tobytes()})
            self.assertAlmostEqual(self.smeared(content, "--backend", "scalar")["plaquette_before"], plaquette(self.u), delta=1e-14)

    def test_extents_from_the_command_line(self):
        u = self.u
        bare = [lime({"ildg-binary-data": u[..., :rows, :].astype(number).tobytes()}) for rows in (2, 3) for number in (">c8", ">c16")]
        for content in (*bare, nersc(u, ">c8", None, **{f"DIMENSION_{d}": None for d in (1, 2, 3, 4)})):
            self.assertAlmostEqual(self.smeared(content, "--lattice", "4,2,3,5", "--backend", "scalar")["plaquette_before"], plaquette(u), delta=1e-7)
            self.assertIn("give them with --lattice", self.ulpgate("smear", "--gauge", "g", status=2))
        for content, extents, cause in ((bare[0], "4,2,3,7", "extents of --lattice"), (ildg(u, True), "2,4,3,5", "states the extents 4 x 2"),
                                        (bare[0], "4,2,3", "four positive"), (bare[0], "4,2,3,5,", "four positive")):
            self.assertIn(cause, self.ulpgate("smear", "--gauge", self.write("g", content), "--lattice", extents, status=2))

    def test_a_headers_plaquette_may_be_slightly_off(self):
        for off, status in ((9e-6, 0), (1.1e-5, 2)):
            content = nersc(self.u, ">c16", "IEEE64BIG", PLAQUETTE=f"{plaquette(self.u) + off:.10f}")
            self.ulpgate("smear", "--gauge", self.write("g", content), "--backend", "scalar", status=status)

    def test_the_cold_start_finds_nan_at_zero(self):
        self.exp_plugin("for (size_t i = 0; i < n; ++i) { double s = 0; for (int k = 0; k < 18; ++k) s += q[18 * i + k] * q[18 * i + k]; u[18 * i] *= s / s; }")
        result = checked(json.loads(self.ulpgate("smear", "--plugin", "./exp.so", "--json", status=1)), "measurement")
        weak, cold = (result["other_fields"][start] for start in ("weak", "cold"))
        self.assertEqual((result["results"][0]["status"], weak["verdict"], cold["verdict"]), ("pass", "pass", "fail"))
        self.assertEqual(float(cold["reference"]), 1)
        self.assertTrue(1 - 1e-5 < weak["plaquette_before"] < float(weak["reference"]) < 1)
        self.assertIn("2 x 3 x 2 x 4", self.ulpgate("smear", "--plugin", "./exp.so", "--start", "cold", "--lattice", "2,3,2,4", status=1))

    def test_spatial_steps_on_a_plugin(self):
        result = self.smeared(ildg(self.u, True), "--spatial", "--steps", 2, "--plugin", BUILD / "lib/stout_exp.so")
        self.assertAlmostEqual(result["backends"]["plugin"], plaquette(smear(smear(self.u, 0.12, 3), 0.12, 3)), delta=1e-14)
        self.assertEqual(result["exponential"]["plugin"]["cases"], 360)

    def test_damage_is_named(self):
        u = self.u
        cases = [(nersc(u, ">c8", None, DIMENSION_4=2**40), "extents"), (nersc(u, ">c8", None, PLAQUETTE="0.1234"), "header's plaquette"),
                 (nersc(u, ">c8", "IEEE32", CHECKSUM=None), "byte order"), (b"neither of the three formats", "not a NERSC, ILDG or MILC")]
        for whole in (nersc(u, ">c8", None), milc(u, "<"), ildg(u, True)):
            cases += [(whole[:-3000], "truncated"), (whole[:-3000] + bytes([whole[-3000] ^ 1]) + whole[-2999:], "checksum")]
        for content, cause in cases:
            self.assertIn(cause, self.ulpgate("smear", "--gauge", self.write("g", content), "--rho", 0.1, status=2))

    def test_a_plugin_that_is_never_called_does_not_pass(self):
        self.assertIn("plugin is required, and did not run",
                      self.ulpgate("smear", "--plugin", self.sum_plugin("./sum.so"), "--backend", "scalar", status=3))

    def test_a_wrong_plaquette_fails_in_every_file(self):
        # Only a whole time slice has this many links, so the calls that judge exp(iQ) by itself pass.
        self.exp_plugin("if (n == 96) u[0] += 1e-6")
        self.ulpgate("smear", "--gauge", self.write("g", ildg(self.u, True)), "--plugin", "./exp.so", "--out", "out", status=1)
        statuses = {result["operation"]: result["status"] for result in self.record("out/report.json")["results"]}
        self.assertEqual(statuses, {"stout.exp": "pass", "stout.smear": "fail"})
        self.assertIn("<failure", (self.here / "out/junit.xml").read_text())
        for page in ("summary.md", "index.html"):
            self.assertIn("the plaquette", (self.here / "out" / page).read_text())

    def test_the_report_outlives_a_closed_output(self):
        reader, writer = os.pipe()
        os.close(reader)
        subprocess.run(["stdbuf", "-o0", ULPGATE, "smear", "--gauge", self.write("g", ildg(self.u, True)), "--backend", "scalar",
                        "--out", "out"], cwd=self.here, stdout=writer, stderr=subprocess.DEVNULL, check=False)
        os.close(writer)
        self.assertEqual(self.record("out/report.json")["verdict"], "pass")

    def test_a_generated_field(self):
        self.assertRegex(self.ulpgate("smear"), r"(?s)generated.*c1 = 0.004 +\d")


unittest.main()
