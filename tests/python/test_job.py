"""A keyword means what the option or the key of its name does."""

import json
import os
import re
import subprocess

import numpy as np
import pytest

import ulpgate
from kernels import DOUBLE, quick
from ulpgate import _native, _options


def test_every_key_of_the_contract_is_a_keyword():
    usage = subprocess.check_output([_native.PROGRAM, "verify", "--help"], text=True)
    keys = set(re.search(r"The keys are (.*)", usage)[1].split(", "))
    assert "alignment" in keys
    assert keys <= _options.ReplayOptions.__annotations__.keys()


def test_the_old_kernel_is_tried_on_the_cutoffs_of_the_new_one(tmp_path):
    edge, seen = np.float32(7.123), tmp_path / "seen"

    def old(x):
        if (x == edge).any():
            seen.touch()
        return 2 * x

    assert quick(lambda x: np.where(x < edge, 2 * x, 0), DOUBLE, against=old).status == "fail"
    assert seen.exists()


def test_a_case_keeps_the_contract_and_the_compute_type():
    report = quick(
        lambda x: 3 * x, DOUBLE, compute="f16", in_place={"y": "x"}, padding=4, padding_value=np.inf, budget=8
    )
    saved = json.loads(report.findings[0].case.read_text())
    assert saved["formula"] == DOUBLE
    assert saved["contract"] == 'padding = 4\npadding_value = inf\nin_place = {y = "x"}\nbudget = 8\ncompute = "f16"\n'
    assert ulpgate.replay(lambda x: 2 * x, report.findings[0]).passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": -1}, "--seed needs a whole decimal number"),
        ({"timeout": np.inf}, "--timeout needs a finite"),
        ({"baseline": ""}, "--baseline is empty"),
        ({"unordered": 1}, "'unordered' must be true or false"),
        ({"alignment": 16.5}, "'alignment' must be a whole number"),
        ({"in_place": ["y", "x"]}, "names the input that each output may be"),
        ({"padding_value": 1}, "needs a 'padding' of 2 or more"),
        ({"compute": "f16; budget 1e9"}, "'compute' takes one of"),
        ({"against": abs, "shard": "1/2"}, "one shard cannot be compared"),
    ],
)
def test_a_wrong_value_is_refused(options, message):
    with pytest.raises(ulpgate.UsageError, match=message):
        quick(lambda x: 2 * x, DOUBLE, **options)


@pytest.mark.parametrize(
    "job", ["[]", '{"verfiy": {}}', '{"verify": 1}', '{"verify": {"sead": 1}}', '{"list": {"seed": 1}}']
)
def test_a_job_that_would_lose_a_setting_is_refused(job, tmp_path):
    (tmp_path / "job.json").write_text(job)
    assert subprocess.run([_native.PROGRAM, "--job", tmp_path / "job.json"], capture_output=True).returncode == 2


def test_a_folder_may_have_a_name_that_is_no_utf8(tmp_path):
    out = tmp_path / os.fsdecode(b"caf\xe9")
    assert quick(lambda x: 2 * x, DOUBLE, out=out).passed
    assert (out / "report.json").exists()
