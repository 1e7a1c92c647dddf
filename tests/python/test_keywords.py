"""Each keyword takes NumPy's numbers, and none is dropped."""

import pickle

import numpy as np
import pytest

import ulpgate
from kernels import DOUBLE, quick
from ulpgate import _job, _options, _parcel


def job_and_kernel(**given):
    options = _options.checked(given, _options.Options)
    return _job.job_record(options, {}), _job.kernel_record(options)


def test_numpy_numbers_mean_what_pythons_do():
    theirs = job_and_kernel(
        sizes={"m": np.int64(3), "n": (np.int32(1), np.uint8(9)), "k": np.array([2, 5]), "d": (np.array(4), None)},
        constants={"eps": np.float32(0.5), "beta": np.int8(2)},
        seed=np.uint64(2**63),
        budget=np.float16(2),
        timeout=np.longdouble(3),
        shapes=np.int64(16),
        padding=np.int16(8),
        unordered=np.True_,
        strides=np.True_,
    )
    ours = job_and_kernel(
        sizes={"m": 3, "n": (1, 9), "k": (2, 5), "d": (4, None)},
        constants={"eps": 0.5, "beta": 2},
        seed=2**63,
        budget=2.0,
        timeout=3.0,
        shapes=16,
        padding=8,
        unordered=True,
        strides=True,
    )
    assert repr(theirs) == repr(ours)


def test_a_size_may_come_from_an_array():
    report = quick(lambda x: 2 * x, DOUBLE, sizes={"n": np.prod([3, 8])}, seed=np.int64(7))
    assert (report.status, report.seed) == ("pass", 7)
    assert "n is always 24" in report.notes


SAMPLES = {
    "arrays": "torch",
    "types": {"x": "f16"},
    "in_place": {"y": "x"},
    "constants": {"eps": 1},
    "sizes": {"n": 3},
    "strides": True,
    "row_strides": True,
    "at": [{"n": 7}],
    "shapes": 7,
}


@pytest.mark.parametrize("keyword", sorted(_options.Options.__annotations__.keys() - {"against", "name"}))
def test_every_keyword_is_passed_on(keyword):
    def sent(options):
        parcel = pickle.loads(_parcel.pack(abs, options))
        for_the_worker = parcel.arrays, parcel.device, parcel.compile_timeout, parcel.autotune
        return _job.job_record(options, {}), _job.kernel_record(options), for_the_worker

    assert sent({keyword: SAMPLES.get(keyword, 7)}) != sent({})


def test_int_offsets_is_a_key_of_the_contract():
    assert job_and_kernel(int_offsets=True)[0] == {"int_offsets": True}


def test_negative_strides_are_tried_without_asking_for_strides_too():
    def forwards_only(x):
        return 2 * (x[::-1] if x.strides[0] < 0 else x)

    assert quick(forwards_only, DOUBLE, negative_strides=True).status == "fail"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"negative_strides": True, "strides": False}, "needs an array with strides"),
        ({"negative_strides": True, "arrays": "jax"}, "no strides"),
        ({"sizes": {"n": 2.5}}, "whole number"),
        ({"sizes": {"n": (1, 2, 3)}}, "whole number"),
        ({"sizes": {"n": (np.int64(3), np.int64(2))}}, "whole number"),
        ({"constants": {"a": np.int64(2**53 + 1)}}, "that a double holds"),
        ({"constants": {"a": np.inf}}, "finite"),
    ],
)
def test_what_cannot_be_kept_to_is_refused(options, message):
    with pytest.raises(ulpgate.UsageError, match=message):
        quick(lambda x: 2 * x, DOUBLE, **options)
