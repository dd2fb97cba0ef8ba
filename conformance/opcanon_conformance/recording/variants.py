"""The cases that every op gets from its own samples: other dtypes, harder values, and both sides of each limit."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, pairwise

from opcanon.spec import dtypes
from opcanon.spec.declaration import Op
from opcanon.spec.dtypes import NumpyDType
from opcanon_conformance.cases import Case
from opcanon_conformance.recording.crossings import add_crossings
from opcanon_conformance.recording.hard_values import add_hard_values
from opcanon_conformance.recording.sizes import add_sizes
from opcanon_conformance.recording.variant_pool import MAX_ELEMENTS, TRIES, VariantPool, case_size
from opcanon_conformance.samples import variation
from opcanon_conformance.samples.sample import Sample

__all__ = ["MAX_ELEMENTS", "case_size", "variant_cases", "variant_kind"]

# How far an integer is moved in search of its limit.
_STEPS = 8
_INFINITIES = {"inf": math.inf, "minus-inf": -math.inf}


def variant_cases(
    op: Op, cases: Sequence[Case], usable: Callable[[Case], bool], seed: int = 0, stored: Sequence[Case] = ()
) -> list[Case]:
    """Variants of the op's plain cases. The reference says whether each is valid; unspecified ones are not made.

    A new sample changes which samples are varied, so variants of a kind that is already `stored` are left out.
    """
    variants, held = _Variants(op, cases, usable, seed), set(map(variant_kind, stored))
    if variants.bases:
        variants.add_values()
        variants.add_limits()
        variants.add_reshapings()
        add_hard_values(variants)
        # These are searches, whose every result may change with the samples.
        for start, search in {"sized-": add_sizes, "crossed-": add_crossings}.items():
            if not any(label.startswith(start) for label, _, _ in held):
                search(variants)
    return [case for case in variants.found if variant_kind(case) not in held]


def variant_kind(case: Case) -> tuple[str, str, bool]:
    """What a variant tests, whichever sample it was made of."""
    label = case.name.rpartition(".")[2] if "." in case.name else ""
    return re.sub(r"-(is|minus)-\d+$", "", label), case.dtype, case.level == "invalid"


class _Variants(VariantPool):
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
            for _ in range(TRIES):
                self.keep_first_valid(self.typed(self.next_bases(), dtypes.int32))
        self.add_specials([long] if long else [])

    def add_long(self, dtype: NumpyDType, end: int) -> Sample | None:
        self.draw.restart("long")
        bases = islice(self.typed(sorted(self.rich, key=self._data_size), dtype), 2 * TRIES)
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
        names = [slot.name for slot in self.op.signature.inputs if slot.form == "tensor"]
        for name in names:
            self.add_reshaped(name, [name])
        # A check that only compares two inputs with each other lets these through.
        for pair in pairwise(names):
            self.add_reshaped(f"{pair[0]}-and-next", list(pair), ("extra-axis", "longer"), "together")

    def add_reshaped(
        self, label: str, names: list[str], ways: Iterable[str] = variation.RESHAPINGS, note: str = ""
    ) -> None:
        base = self.next_bases()[0]
        for how in ways:
            case = self.case(variation.mapped(base, f"{label}-{how}", names, variation.RESHAPINGS[how]))
            if case and case.level == "invalid" and (key := (case.constraint, how + note)) not in self.taken:
                self.taken.add(key)
                self.keep(case)
