"""The cases that every op gets from its own samples: other dtypes, harder values, and both sides of each limit."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from opcanon.errors import OpError
from opcanon.spec import dtypes
from opcanon.spec.declaration import Op
from opcanon.spec.dtypes import Array, NumpyDType
from opcanon_conformance.cases import Case, flattened
from opcanon_conformance.recording.expectation import UnspecifiedSample, expected_case, to_sample
from opcanon_conformance.samples import variation
from opcanon_conformance.samples.draw import Draw
from opcanon_conformance.samples.sample import Sample

MAX_ELEMENTS = 700
# How many samples are tried for one variant, and how far an integer is moved in search of its limit.
_TRIES = 4
_STEPS = 8
_INFINITIES = {"inf": math.inf, "minus-inf": -math.inf}


def variant_cases(op: Op, cases: Sequence[Case], usable: Callable[[Case], bool], seed: int = 0) -> list[Case]:
    """Variants of the op's plain cases. The reference says whether each is valid; unspecified ones are not made."""
    variants = _Variants(op, cases, usable, seed)
    if variants.bases:
        variants.add_values()
        variants.add_limits()
        variants.add_reshapings()
    return variants.found


def variant_kind(case: Case) -> tuple[str, str, bool]:
    """What a variant tests, whichever sample it was made of."""
    label = case.name.rpartition(".")[2] if "." in case.name else ""
    return re.sub(r"-(is|minus)-\d+$", "", label), case.dtype, case.level == "invalid"


def _inputs(case: Case) -> list[Array]:
    items = flattened(value for step in case.steps for value in step.inputs.values())
    return [item for item in items if isinstance(item, np.ndarray)]


def _outputs(case: Case) -> list[Array]:
    return [item.value for item in flattened(case.steps[-1].outputs.values())]


def case_size(case: Case) -> int:
    return sum(array.size for array in (*_inputs(case), *_outputs(case)))


def _content(arrays: Iterable[Array]) -> tuple[object, ...]:
    return tuple((x.dtype, x.shape, repr(x.tolist()) if x.dtype == dtypes.string else x.tobytes()) for x in arrays)


def _call_key(case: Case) -> object:
    return _content(_inputs(case)), repr(sorted(case.steps[0].attributes.items()))


def _is_ordinary(array: Array) -> bool:
    if array.dtype in dtypes.NUMBERS:
        return array.dtype in dtypes.REALS and bool((np.abs(array.astype(dtypes.float64)) < 1000).all())
    return True


class _Variants:
    def __init__(self, op: Op, cases: Sequence[Case], usable: Callable[[Case], bool], seed: int) -> None:
        self.op, self.usable = op, usable
        self.draw = Draw(f"{op.name}/variants", seed)
        self.data = variation.data_inputs(op)
        self.found: list[Case] = []
        self.taken = {key for case in cases for key in (case.id, _call_key(case))}
        plain = [
            case
            for case in cases
            if case.level == "required" and len(case.steps) == 1 and not case.files and not case.onednn_only
            if case_size(case) <= MAX_ELEMENTS // 2 and any(array.size for array in _outputs(case))
            if all(map(_is_ordinary, _inputs(case)))
        ]
        plain.sort(key=lambda case: (case.dtype != "float32", case.dtype != "int32"))
        layouts = {case.name: case for case in reversed(plain)}.values()
        ranked = sorted(layouts, key=lambda case: (case_size(case) < 12, case.dtype != "float32", case.id))
        self.bases = [to_sample(case) for case in ranked]
        self.rich = [to_sample(case) for case in ranked if case_size(case) >= 12] or self.bases
        self.turn = seed

    def next_bases(self) -> list[Sample]:
        """A few samples, and others each time, so that the variants spread over the op's layouts."""
        self.turn += 1
        return [self.rich[(self.turn + offset) % len(self.rich)] for offset in range(min(_TRIES, len(self.rich)))]

    def case(self, sample: Sample) -> Case | None:
        try:
            case = expected_case(self.op, sample)
        except (UnspecifiedSample, OpError):
            return None
        return case if case_size(case) <= MAX_ELEMENTS and self.usable(case) else None

    def keep(self, case: Case) -> bool:
        keys = {case.id, _call_key(case)}
        if is_new := self.taken.isdisjoint(keys):
            self.taken |= keys
            self.found.append(case)
        return is_new

    def keep_first_valid(self, samples: Iterable[Sample]) -> Sample | None:
        for sample in samples:
            if (case := self.case(sample)) and case.level != "invalid" and self.keep(case):
                return sample
        return None

    def typed(self, samples: Iterable[Sample], dtype: NumpyDType) -> Iterator[Sample]:
        for sample in samples:
            if all(array.dtype in dtypes.REALS for array in variation.tensors_of(sample, self.data)):
                yield variation.in_dtype(self.op, sample, dtype)

    def add_values(self) -> None:
        numeric = self.op.dtypes & dtypes.NUMBERS
        if not self.data or not len(numeric):
            return
        usual = next(dtype for dtype in (dtypes.float32, dtypes.int32, *numeric) if dtype in numeric)
        self.add_long(usual, 0)
        long = self.add_long(usual, -1)
        for dtype in numeric:
            self.draw.restart(dtypes.NAMES[dtype])
            self.add_mapped("all-bits", self.next_bases(), dtype, self.data, partial(variation.all_bits, self.draw))
        for dtype in numeric & dtypes.DTypes(usual, dtypes.int32):
            self.add_mapped("ties", self.next_bases(), dtype, self.data, partial(variation.tied, self.draw))
        if usual != dtypes.int32 and dtypes.int32 in numeric:
            self.add_long(dtypes.int32, -1)
            for _ in range(_TRIES):
                self.keep_first_valid(self.typed(self.next_bases(), dtypes.int32))
        self.add_specials([long] if long else [])

    def add_long(self, dtype: NumpyDType, end: int) -> Sample | None:
        self.draw.restart("long")
        bases = islice(self.typed(sorted(self.rich, key=self._data_size), dtype), 2 * _TRIES)
        return self.keep_first_valid(x for base in bases for x in variation.lengthened(self.op, base, self.draw, end))

    def _data_size(self, sample: Sample) -> int:
        return sum(array.size for array in variation.tensors_of(sample, self.data))

    def add_specials(self, long: list[Sample]) -> None:
        """Each special value where a vector loop's tail reads it, and NaN where a search starts."""
        floats = self.op.dtypes & dtypes.FLOATS
        if not len(floats):
            return
        usual = dtypes.float32 if dtypes.float32 in floats else next(iter(floats))
        for name in self.data:
            change = variation.planting(-1, math.nan)
            self.add_mapped(f"{name}-ends-in-nan", [*long, *self.next_bases()], usual, [name], change)
        first = self.data[:1]
        self.add_mapped("starts-with-nan", self.next_bases(), usual, first, variation.planting(0, math.nan))
        for label, value in _INFINITIES.items():
            change = variation.planting(-1, value)
            self.add_mapped(f"ends-in-{label}", self.next_bases(), usual, first, change)
        self.add_mapped("minus-zeros", [*long, *self.next_bases()], usual, first, variation.planting(slice(None), -0.0))
        for dtype in floats - usual:
            self.add_mapped("ends-in-nan", self.next_bases(), dtype, first, variation.planting(-1, math.nan))

    def add_mapped(
        self, label: str, bases: list[Sample], dtype: NumpyDType, names: list[str], change: variation.Change
    ) -> None:
        self.keep_first_valid(variation.mapped(base, label, names, change) for base in self.typed(bases, dtype))

    def add_limits(self) -> None:
        """Move each integer up and down until the call is refused, and keep the calls on both sides."""
        names = {name: None for base in self.bases for name in variation.integer_parameters(self.op, base)}
        for name in names:
            for position, step in ((-1, 1), (0, -1)):
                for base in self.next_bases():
                    if self.add_limit(base, name, position, step):
                        break

    def add_limit(self, base: Sample, name: str, position: int, step: int) -> bool:
        values = variation.integer_parameters(self.op, base).get(name)
        if values is None:
            return False
        start, accepted = int(values.reshape(-1)[position]), []
        for number in range(start + step, start + step * (_STEPS + 1), step):
            if abs(number) > dtypes.highest(values.dtype):
                break
            case = self.case(variation.with_integer(self.op, base, name, position, number))
            if case is None:
                break
            if case.level == "invalid":
                self.keep(case)
                break
            accepted.append(case)
        else:
            del accepted[1:]
        if accepted:
            self.keep(accepted[-1])
        return True

    def add_reshapings(self) -> None:
        """Each input with a wrong rank or size. A constraint gets one case for each way of breaking it."""
        for slot in self.op.signature.inputs:
            if slot.form != "tensor":
                continue
            base = self.next_bases()[0]
            for how, change in variation.RESHAPINGS.items():
                case = self.case(variation.mapped(base, f"{slot.name}-{how}", [slot.name], change))
                if case and case.level == "invalid" and (key := (case.constraint, how)) not in self.taken:
                    self.taken.add(key)
                    self.keep(case)
