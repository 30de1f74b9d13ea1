"""`sigmasearch simulate`."""

import dataclasses
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sigmasearch.cli.grid import Grid
from sigmasearch.cli.inputs import Files, Pretrained
from sigmasearch.cli.options import FreeText, Reading
from sigmasearch.cli.output import print_json, say, tell
from sigmasearch.errors import InputError
from sigmasearch.project.answers import GoalName
from sigmasearch.project.files import check_output, is_project

if TYPE_CHECKING:
    from sigmasearch.experiments import Results

# How the results that this command writes begin. Those, and no others, are replaced without asking.
_OWN_OPENINGS = (b'{"version": ', b"dataset,rule,", b"dataset\trule\t")


def simulate(
    *records: Path,
    relevant: list[str] | None = None,
    datasets: Path | None = None,
    goal: Literal[GoalName, "bandit"] = "search",
    budget: int | None = None,
    starts: int = 1,
    known: int = 1,
    known_irrelevant: int = 0,
    start_id: list[str] | None = None,
    batch: int = 1,
    reward_noise: float = 0.0,
    query: FreeText | None = None,
    readout: Literal["best", "harmonic"] | None = None,
    seed: int = 0,
    solver: Literal["auto", "direct", "iterative"] = "auto",
    json: bool = False,
    output: Path | None = None,
    overwrite: bool = False,
    plot: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    checkpoint: Path | None = None,
    files: Files = Files(),
    pretrained: Pretrained = Pretrained(),
    grid: Grid = Grid(),
    reading: Reading = Reading(),
) -> None:
    """Replay a search, or another goal, on items whose labels are known.

    For example:

        sigmasearch simulate review.csv --label-column included --plot recall.png
        sigmasearch simulate search.ris --included included.ris
        sigmasearch simulate finished.sigma
        sigmasearch simulate --edges links.tsv --labels labels.tsv --relevant fraud --budget 500 --json
        sigmasearch simulate --edges links.tsv --labels labels.tsv --relevant fraud \\
            --rule sopt,gp-select --alpha 0.1,0.01 --starts 5 --output runs.csv
        sigmasearch simulate molecules.csv --vectors bits.npy --label-column score --goal minimize \\
            --known 100 --batch 100 --budget 600

    Args:
        records: Files of records, or a project. Without --labels, --included or --excluded, the labels are
            in their --label-column, or else in their one column with a name such as label or included.
        relevant: The label to search for, unless the labels are yes and no. Repeat it for several.
        datasets: A TOML file that lists several data sets, in place of the files of one.
        goal: What to simulate.
        budget: Answers in a run, the start's included. By default a search goes on to its last relevant
            item (10,000 answers at most), bandit, maximize and minimize take 500, and the others 50.
        starts: How many random starts to run each setting from.
        known: How many random items a start holds; relevant ones, in a search.
        known_irrelevant: How many irrelevant items a search's start holds as well.
        start_id: Start from this item, not from random ones. Repeat it for several.
        batch: How many items are asked for before any of them is answered.
        reward_noise: The standard deviation of Gaussian noise on a bandit's rewards.
        query: A sentence that describes what a search is for.
        readout: How classes are read out; harmonic is the poster's.
        seed: Decides the starts and all other chance.
        solver: How to solve the field's equations.
        json: Print the settings, the summary and every run as JSON.
        output: Save every step of every run, as .csv, .tsv, .xlsx or .json. If the study is interrupted,
            the same command resumes it.
        overwrite: Replace the files of --plot and --output if they exist. Earlier results in .csv, .tsv or
            .json are replaced without it.
        plot: Save a plot, as .png, .svg, .pdf or .jpg.
        workers: Processes on this machine. By default, as many as pay for themselves and fit in memory.
        scheduler: The address of a Dask scheduler to run on instead.
        checkpoint: Keep finished runs in this file, and reuse those with the same data and settings.
    """
    from sigmasearch import experiments
    from sigmasearch.experiments.dataset_list import files_of, load_dataset, read_dataset_list

    if datasets is not None and (records or files != Files()):
        raise InputError("Give either --datasets or the files of one data set, not both.")
    shared = reading.keywords() | pretrained.keywords() | {"relevant": relevant}
    if records and not (files.has_answers or reading.label_column or is_project(records[0])):
        shared["label_column"] = _usual_label_column(records[0], dataclasses.replace(reading, hint_column=()))
    one_set = {"records": records, **dataclasses.asdict(files)}
    sources = {"": one_set} if datasets is None else read_dataset_list(datasets)
    sources = {name: shared | keywords for name, keywords in sources.items()}
    inputs = [file for keywords in sources.values() for file in files_of(keywords)]
    _check_outputs(output, plot, [*inputs, checkpoint] if checkpoint else inputs, overwrite)
    rules, models = grid.rules(), grid.models()
    loaded = [load_dataset(name, keywords) for name, keywords in sources.items()]
    for dataset in loaded:
        for note in dataset.notes:
            tell(f"{dataset.name}: {note}")

    # Dask logs a traceback for each lost connection, which the error message says more plainly.
    logging.getLogger("distributed.client").disabled = True
    unfinished = None if output is None or checkpoint else output.with_name(f"{output.name}.unfinished")
    try:
        results = experiments.simulate(
            loaded,
            goal=goal,
            rules=rules,
            models=models,
            starts=[start_id] * starts if start_id else starts,
            known=known,
            known_irrelevant=known_irrelevant,
            budget=budget,
            batch=batch,
            reward_noise=reward_noise,
            query=query,
            readout=readout,
            seed=seed,
            solver=solver,
            workers=workers,
            scheduler=scheduler,
            checkpoint=checkpoint or unfinished,
        )
    except experiments.Interrupted as stop:
        if stop.results.runs:
            _show(stop.results, json)
        kept = checkpoint or unfinished
        tell(f"{stop} " + ("The same command resumes." if kept else "With --output, a study can be resumed."))
        raise
    if results.resumed:
        tell(f"{results.resumed:,} of {len(results.runs):,} runs were already in {checkpoint or unfinished}.")
    if output is not None:
        results.save(output)
        tell(f"Saved the runs as {output}.")
    if plot is not None:
        results.plot(plot)
        tell(f"Saved the plot as {plot}.")
    if unfinished is not None:
        unfinished.unlink(missing_ok=True)
    _show(results, json)


def _usual_label_column(path: Path, reading: Reading) -> str | None:
    """The one column with a name such as "label", if there is just one."""
    from sigmasearch.formats import read_records
    from sigmasearch.formats.columns import names

    found = names.matching(read_records(path, reading).fields, names.LABELS)
    if len(found) != 1:
        return None
    tell(f'Taking the labels from the column "{found[0]}". --label-column names another.')
    return found[0]


def _show(results: Results, as_json: bool) -> None:
    if as_json:
        print_json(results.to_dict())
    else:
        say(repr(results))


def _check_outputs(output: Path | None, plot: Path | None, inputs: list[Path], overwrite: bool) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after the whole study."""
    from sigmasearch.experiments.results import PLOT_SUFFIXES, RESULT_SUFFIXES
    from sigmasearch.formats.writers import check_suffix

    if plot is not None:
        check_suffix(plot, PLOT_SUFFIXES)
        check_output(plot, overwrite, inputs=inputs)
    if output is not None:
        check_suffix(output, RESULT_SUFFIXES)
        is_rerun = not overwrite and _holds_only_results(output)
        check_output(output, overwrite or is_rerun, inputs=inputs)
        if is_rerun and output.stat().st_size:
            tell(f"When the study ends, it replaces the earlier results in {output}.")


def _holds_only_results(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(40).removeprefix(b"\xef\xbb\xbf")
    return not opening or opening.startswith(_OWN_OPENINGS)
