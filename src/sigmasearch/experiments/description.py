"""A study's results in words and tables, for the terminal."""

import math
from collections.abc import Sequence
from typing import Any

from sigmasearch.experiments.runs import Repeats

Table = tuple[list[str], list[list[str]]]


def opening(facts: dict[str, Any], groups: Sequence[Repeats]) -> list[str]:
    """A data set's size, what was learned from, and the model unless the rows name theirs."""
    sizes = [f"{facts[key]:,} {key}" for key in ("items", "links", "relevant") if facts.get(key)]
    sizes += [f"{len(facts['classes']):,} classes"] if "classes" in facts else []
    sizes += [f"{facts['top']:,} in the best 1%"] if "top" in facts else []
    lines = [f"{facts['name'] or 'Data'}: {', '.join(sizes)}", f"  Features: {', '.join(facts['features'])}"]
    if facts["withheld"]:
        lines.append(f"  Withheld, for giving the labels away: {', '.join(facts['withheld'])}")
    models = {group.runs[0].model.label(group.runs[0].model.notable) for group in groups}
    return lines + [f"  Model: {model}" for model in models if len(models) == 1]


def summary_table(groups: Sequence[Repeats], with_starts: bool, with_dataset: bool) -> Table:
    measures = [({"starts": len(group.runs)} if with_starts else {}) | group.measures() for group in groups]
    names = [name for name in next(iter(measures), {}) if not all(math.isnan(row[name]) for row in measures)]
    rows = [
        [group.runs[0].dataset] * with_dataset + [group.label, *(_cell(name, row[name]) for name in names)]
        for group, row in zip(groups, measures, strict=True)
    ]
    return ["data set"] * with_dataset + ["rule", *(name.replace("_", " ") for name in names)], rows


def difference_table(differences: Sequence[dict[str, Any]], with_dataset: bool) -> Table:
    rows = [
        [row["dataset"]] * with_dataset
        + [row["setting"], row["measure"].replace("_", " "), _signed(row, "difference")]
        + [f"{_signed(row, 'low')} to {_signed(row, 'high')}"]
        for row in differences
    ]
    return ["data set"] * with_dataset + ["rule", "measure", "less the first rule's", "95% interval"], rows


def aligned(table: Table) -> list[str]:
    header, rows = table
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in (header, *rows)]


def _signed(row: dict[str, Any], key: str) -> str:
    return "+" * (row[key] > 0) + _cell(row["measure"], row[key])


def _cell(name: str, value: float) -> str:
    if math.isnan(value):
        return "-"
    if name in ("starts", "judged", "found") or abs(value) >= 1000:
        return f"{value:,.1f}".removesuffix(".0")
    decimals = 1 if abs(value) >= 10 else 4 if 0 < abs(value) < 0.1 else 3
    return f"{value:.{decimals}f}" if abs(value) >= 0.001 or value == 0 else f"{value:.2g}"
