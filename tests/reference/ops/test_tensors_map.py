from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opcanon
from opcanon import raw_ops
from opcanon.errors import InvalidArgumentError


def add(value, shape=(3,), name="map"):
    indices = [[0] * len(shape)]
    arguments = {"sparse_indices": indices, "sparse_values": value, "sparse_shape": shape}
    return int(raw_ops.AddSparseToTensorsMap(**arguments, shared_name=name))


def take(handles, dtype="int32", name="map"):
    return raw_ops.TakeManySparseFromTensorsMap(sparse_handles=handles, dtype=dtype, shared_name=name).sparse_values


def test_a_failed_take_loses_nothing():
    with opcanon.Resources():
        first, second, matrix = add([1]), add([2]), add([3], (2, 2))
        for handles, dtype in [
            ([first, 99], "int32"),
            ([first, first], "int32"),
            ([first, matrix], "int32"),
            ([first], "int64"),
        ]:
            with pytest.raises(InvalidArgumentError):
                take(handles, dtype)
        assert take([second, first]).tolist() == [2, 1]
        assert take([matrix]).tolist() == [3]


def test_the_map_keeps_its_own_copy():
    values = np.array([7], np.int32)
    with opcanon.Resources():
        handle = add(values)
        values[0] = 0
        assert take([handle]).tolist() == [7]


def test_resources_nest_and_leave_the_default_alone():
    outer = add([1], name="nesting")
    with opcanon.Resources(), pytest.raises(InvalidArgumentError, match="handles-are-stored"):
        take([outer], name="nesting")
    assert take([outer], name="nesting").tolist() == [1]


def test_threads_share_a_map_and_each_tensor_is_taken_once():
    resources = opcanon.Resources()

    def store(number):
        with resources:
            return add([number])

    def fetch(handle):
        with resources:
            try:
                return take([handle]).tolist()
            except InvalidArgumentError:
                return []

    with ThreadPoolExecutor(8) as pool:
        handles = list(pool.map(store, range(400)))
        taken = [number for numbers in pool.map(fetch, np.repeat(handles, 3).tolist()) for number in numbers]
    assert sorted(handles) == sorted(taken) == list(range(400))
