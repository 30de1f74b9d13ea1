"""The runs of a study, and their summaries, tables and files."""

import json
import math
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sigmasearch import formats
from sigmasearch.cautions import warn
from sigmasearch.experiments import description
from sigmasearch.experiments.differences import differences
from sigmasearch.experiments.runs import Repeats, Run, Variant
from sigmasearch.experiments.scenarios import Scenario
from sigmasearch.formats.writers import check_suffix, replacing

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

RESULT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")
PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
_PLAIN_TEXT = r"^([A-Za-z0-9][ -:<-~]*)?$"  # ASCII without semicolons that cannot start a formula.


@dataclass(frozen=True, repr=False)
class Results:
    """Runs in the order data set, model, rule, start, however they were shared out."""

    settings: dict[str, Any]
    scenarios: Sequence[Scenario]
    runs: list[Run]
    resumed: int = 0
    """How many of the runs came from a checkpoint."""

    def repeats(self, dataset: str | None = None) -> list[Repeats]:
        """The runs of each model and rule, on one data set or on each in turn."""
        if dataset is None:
            return [group for scenario in self.scenarios for group in self.repeats(scenario.name)]
        members: dict[tuple[int, int], list[Run]] = {}
        for run in self.runs:
            if run.dataset == dataset:
                members.setdefault((run.model.place, run.rule.place), []).append(run)
        # Naming a rule can change the model that the goal chooses, so compare the models that really ran.
        varied = _varied([runs[0].model for runs in members.values()])
        return [
            Repeats(f"{runs[0].rule}" + ("" if varied is None else f", {runs[0].model.label(varied)}"), runs)
            for runs in members.values()
        ]

    def summary(self) -> list[dict[str, Any]]:
        """A row for each data set, model and rule, averaged over the starts. None means undefined."""
        return [
            _setting(group.runs[0]) | {"starts": len(group.runs)} | _without_nan(group.measures())
            for group in self.repeats()
        ]

    def differences(self) -> list[dict[str, Any]]:
        """For each data set, every later setting's measure less the first's, paired by start.

        A row has the mean `difference` and its 95% interval from `low` to `high`. It needs two starts.
        """
        by_dataset = (self.repeats(scenario.name) for scenario in self.scenarios)
        return [row for groups in by_dataset if groups for row in differences(groups)]

    def table(self) -> description.Table:
        """The summary for people: a header and rows of text, without the columns that say nothing."""
        return description.summary_table(self.repeats(), self.settings["starts"] > 1, len(self.scenarios) > 1)

    def to_dict(self) -> dict[str, Any]:
        """Everything, in values that strict JSON can hold."""
        runs = [
            _setting(run)
            | {name: getattr(run, name) for name in ("start", "seed", "budget", "given", "seconds", "worker")}
            | _without_nan(run.measures)
            | {"order": list(map(_plain_id, run.ids))}
            | {"curves": {name: _listed(curve) for name, curve in run.curves.items()}}
            for run in self.runs
        ]
        datasets = [scenario.facts() for scenario in self.scenarios]
        tables = {"datasets": datasets, "summary": self.summary(), "differences": self.differences()}
        return self.settings | tables | {"runs": runs}

    def to_frame(self) -> pl.DataFrame:
        """A tidy Polars frame: one row for each answer of each run, with every setting in a column."""
        import polars as pl

        frames = []
        shared = {name: self.settings[name] for name in ("goal", "batch", "reward_noise", "version")}
        for run in self.runs:
            steps = {
                "judged": np.arange(1, len(run.order) + 1),
                "id": list(map(str, run.ids)),
                "given": np.arange(len(run.order)) < run.given,
                **{name: pl.Series(curve, nan_to_null=True) for name, curve in run.curves.items()},
            }
            before: dict[str, Any] = {"dataset": run.dataset}
            for kind, variant in (("rule", run.rule), ("model", run.model)):
                before |= {kind: variant.name}
                before |= {f"{kind}_{name}": _infinite(value) for name, value in variant.parameters.items()}
            before |= {"start": run.start}
            after = {"study_seed": self.settings["seed"], "seed": run.seed, "solver": run.solver, **shared}
            frames.append(pl.DataFrame(before | steps | after))
        if not frames:
            return pl.DataFrame()
        frame = pl.concat(frames, how="diagonal_relaxed")
        leading = [
            name for kind in ("dataset", "rule", "model") for name in frame.columns if name.startswith(kind)
        ]
        return frame.select(*leading, pl.exclude(leading))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `to_dict` to a .json file, or `to_frame` to a .csv, .tsv or .xlsx file."""
        target = Path(path)
        check_suffix(target, RESULT_SUFFIXES)
        if target.suffix.lower() == ".json":
            with replacing(target) as draft:
                draft.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")
        else:
            _write_frame(target, self.to_frame())

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """The main curve of each setting, with a band for the spread over starts; a panel per data set."""
        from sigmasearch.experiments.plots import plot_repeats

        figure = plot_repeats(self.repeats())
        if path is not None:
            save_plot(figure, Path(path))
        return figure

    def __repr__(self) -> str:
        lines = [
            line
            for scenario in self.scenarios
            for line in description.opening(scenario.facts(), self.repeats(scenario.name))
        ]
        if self.settings["starts"] > 1:
            lines.append("Each row is an average over the starts.")
        lines += ["", *description.aligned(self.table())]
        if gaps := self.differences():
            lines += ["", *description.aligned(description.difference_table(gaps, len(self.scenarios) > 1))]
        return "\n".join(lines)


def save_plot(figure: Figure, path: Path) -> None:
    """Write a figure in the format of the path's ending. An earlier file stays until the new one is whole."""
    check_suffix(path, PLOT_SUFFIXES)
    with replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower(), dpi=130)


def _write_frame(path: Path, frame: pl.DataFrame) -> None:
    """Polars is many times quicker, but only `write_table` protects text from a spreadsheet."""
    separator = {".csv": ",", ".tsv": "\t"}.get(path.suffix.lower())
    texts = [column.unique() for column in frame if column.dtype.to_python() is str]
    if separator and all(column.str.contains(_PLAIN_TEXT).all() for column in texts):
        with replacing(path) as draft:
            frame.write_csv(draft, separator=separator)
    else:
        for warning in formats.write_table(path, frame.to_dict(as_series=False)):
            warn(warning, stacklevel=3)


def _varied(models: list[Variant]) -> list[str] | None:
    """The parameters in which models of one kind differ; None if there is only one model."""
    if len({(model.place, model.name, repr(model.parameters)) for model in models}) <= 1:
        return None
    first = {model.name: model for model in reversed(models)}
    return [
        name
        for model in models
        for name, value in model.parameters.items()
        if value != first[model.name].parameters.get(name)
    ]


def _setting(run: Run) -> dict[str, Any]:
    return {
        "dataset": run.dataset,
        "rule": run.rule.name,
        "rule_parameters": run.rule.parameters,
        "model": run.model.name,
        "model_parameters": run.model.parameters,
        "solver": run.solver,
    }


def _without_nan(values: dict[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in values.items()}


def _listed(curve: np.ndarray) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in curve.tolist()]


def _plain_id(item: Hashable) -> Any:
    return item if isinstance(item, str | int) else str(item)


def _infinite(value: Any) -> Any:
    """JSON has to spell infinity as text, but a column of numbers should stay numeric."""
    return math.inf if value == "inf" else value
