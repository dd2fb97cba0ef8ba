"""The figures of a run, and its survivors, as text."""

from collections import Counter
from collections.abc import Iterable, Sequence

from opcanon_conformance.mutation.scoring import Result

FORMAT_VERSION = 1


def caught_share(results: Sequence[Result]) -> float:
    return sum(result.fate != "survived" for result in results) / len(results) if results else 1


def table(title: str, results: Sequence[Result]) -> list[str]:
    lines = [f"| {title} | planted | caught | share |", "|---|--:|--:|--:|"]
    kinds = [kind for kind, _ in Counter(result.kind for result in results).most_common()]
    for label, group in [*((kind, [x for x in results if x.kind == kind]) for kind in kinds), ("all", results)]:
        caught = sum(result.fate != "survived" for result in group)
        lines.append(f"| {label} | {len(group):,} | {caught:,} | {caught_share(group):.1%} |")
    return lines


def summary(mutants: Sequence[Result], faults: Sequence[Result]) -> str:
    fates = Counter(result.fate for result in mutants)
    share = fates["caught"] / max(len(mutants), 1)
    note = f"{fates['misrefused']:,} are caught only by how they refuse an invalid case. Without them: {share:.1%}."
    others = [result for result in mutants if not result.equivalent]
    score = (
        f"{len(mutants) - len(others):,} survivors are equivalent. "
        f"Of the other {len(others):,} mutants, {caught_share(others):.1%} are caught."
    )
    return "\n".join([*table("code mutant", mutants), "", score, "", note, "", *table("typical fault", faults)])


def survivors(results: Sequence[Result]) -> list[str]:
    return sorted(result.name for result in results if result.fate == "survived" and not result.equivalent)


def wrong_claims(results: Sequence[Result], claimed: Iterable[str] = ()) -> list[str]:
    """The mutants that are listed as equivalent and are not, and those of `claimed` that are no survivors."""
    refuted = [f"{result.name}: differs on {result.objection}" for result in results if result.objection]
    stale = set(claimed) - {result.name for result in results if result.fate == "survived"}
    return sorted([*refuted, *(f"{name}: is caught, or no longer planted" for name in stale)])


def document(mutants: Sequence[Result], faults: Sequence[Result], cases: int) -> str:
    head = f"<!-- opcanon-mutants, format_version {FORMAT_VERSION}. Written by `make mutants`. -->"
    parts = [head, f"# What {cases:,} cases catch", summary(mutants, faults)]
    for title, results in (
        ("Typical faults that survive", faults),
        ("Code mutants that survive, and are not listed as equivalent", mutants),
    ):
        parts += [f"## {title}", "\n".join(["```text", *(survivors(results) or ["none"]), "```"])]
    return "\n\n".join(parts) + "\n"
