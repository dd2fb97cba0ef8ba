"""The figures as Markdown."""

from statistics import geometric_mean

from .workloads import DENSE, IRREGULAR, SPECIAL

TITLES = {IRREGULAR: "Irregular ops", DENSE: "Dense ops", SPECIAL: "SciPy's special functions"}


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def times(ratio):
    return f"{ratio:.2f}×" if ratio < 3 else f"{ratio:.1f}×"


def growth(measured, side="ours"):
    return getattr(measured.large, side) / getattr(measured.small, side)


def workload_row(measured):
    workload, small, large, memory = measured
    ours, theirs = (f"{seconds * 1000:.1f}" for seconds in small)
    scaling = f"{growth(measured):.0f}× ({growth(measured, 'theirs'):.0f}×)"
    return [
        f"`{workload.op}`",
        workload.text,
        ours,
        theirs,
        times(small.ratio),
        times(large.ratio),
        scaling,
        f"{memory:.1f}×",
    ]


def workload_tables(results):
    header = ["op", "size 1", "ms", "TensorFlow, ms", "ratio", "ratio at size 10", "growth (TensorFlow's)", "memory"]
    for group, title in TITLES.items():
        if rows := [workload_row(measured) for measured in results if measured.workload.group == group]:
            yield table(title, header, rows)


def tiny_table(tiny):
    rows = [[f"`{op}`", f"{t.ours * 1e6:.1f}", f"{t.theirs * 1e6:.1f}", times(t.ratio)] for op, t in tiny.items()]
    return table("Calls on tiny inputs", ["op", "µs", "TensorFlow, µs", "ratio"], rows)


def check_table(speeds):
    rows = [
        [name, f"{cases:,}", f"{seconds:.1f}", f"{cases / seconds:,.0f}"] for name, (cases, seconds) in speeds.items()
    ]
    return table("Checking a suite", ["run", "cases", "seconds", "cases a second"], rows)


def at_most(measure, limit, figure, detail=""):
    return [measure, f"≤ {limit}×", times(figure) + detail, "yes" if figure <= limit else "**no**"]


def each_at_most(measure, limit, figures):
    """The row for the worst of `figures`. It names every op that is over the limit, or else the worst."""
    ranked = sorted(figures, key=figures.get, reverse=True)
    named = [op for op in ranked if figures[op] > limit] or ranked[:1]
    return at_most(measure, limit, figures[ranked[0]], f" ({', '.join(f'`{op}`' for op in named)})")


def workload_targets(results):
    for group, limit in ((IRREGULAR, 0.7), (DENSE, 3)):
        if ratios := [t.ratio for m in results if m.workload.group == group for t in (m.small, m.large)]:
            yield at_most(f"{TITLES[group]} against TensorFlow, geometric mean", limit, geometric_mean(ratios))
    if worst := {m.workload.op: max(m.small.ratio, m.large.ratio) for m in results if m.workload.group != SPECIAL}:
        yield each_at_most("The slowest workload, special functions aside", 10, worst)
    if results:
        yield each_at_most("Time at ten times the size", 15, {m.workload.op: growth(m) for m in results})
        yield each_at_most("Peak memory over inputs plus outputs", 4, {m.workload.op: m.memory for m in results})
