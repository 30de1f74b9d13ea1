"""`sigmasearch demo`."""

from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from sigmasearch.cli.output import say, table, tell
from sigmasearch.errors import InputError
from sigmasearch.project.files import check_output

BUDGET = 300
PLOT = Path("sigmasearch-demo.png")


def demo(
    *,
    digit: int = 8,
    plot: Path | None = None,
    overwrite: bool = False,
    review: bool = False,
    project: Path | None = None,
    port: int = 0,
    no_browser: bool = False,
) -> None:
    """See it work on built-in images of digits.

    Searches 1,797 handwritten digits for one digit, and compares that with random order.

    For example:

        sigmasearch demo
        sigmasearch demo --digit 3 --review

    Args:
        digit: The digit to search for.
        plot: Where to save the plot of recall. Default: sigmasearch-demo.png, with a number if that exists.
        overwrite: Replace that file if it exists.
        review: Judge the images yourself, in the browser.
        project: Where --review keeps your judgements. Default: demo-digit-DIGIT.sigma, reopened if it exists.
        port: The port for --review; by default any free one.
        no_browser: With --review, print the address and open no browser.
    """
    if digit not in range(10):
        raise InputError(f"--digit must be from 0 to 9, not {digit}.")
    if not review and (project or port or no_browser):
        raise InputError("--project, --port and --no-browser go with --review, so give that too.")
    if review and (plot or overwrite):
        raise InputError("--review saves no plot, so leave out --plot and --overwrite.")
    if review:
        _review(digit, project or Path(f"demo-digit-{digit}.sigma"), port, no_browser)
    else:
        _replay(digit, plot or (PLOT if overwrite else _unused(PLOT)), overwrite)


def _unused(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


def _replay(digit: int, plot: Path, overwrite: bool) -> None:
    tell("Loading. The first run also compiles the numerical code, which later runs reuse.")
    from sigmasearch import experiments, rules
    from sigmasearch.experiments.digits import digits
    from sigmasearch.experiments.plots import plot_repeats
    from sigmasearch.experiments.results import PLOT_SUFFIXES, save_plot
    from sigmasearch.formats.writers import check_suffix

    check_suffix(plot, PLOT_SUFFIXES)
    check_output(plot, overwrite)
    items, shown = digits()
    dataset = experiments.Dataset(items, shown, relevant=digit, name=f"Searching for the digit {digit}")
    results = experiments.simulate(dataset, rules=[None, rules.Random()], budget=BUDGET, workers=1)
    found, by_chance = (run.curves["found"].tolist() for run in results.runs)
    total = int((shown == digit).sum())

    say(f"Searching {len(items):,} images for the {total} that show the digit {digit}, starting from one.\n")
    rows = [(judged, found[judged - 1], by_chance[judged - 1]) for judged in range(50, BUDGET + 1, 50)]
    say(table(rows, ("images judged", "found by sigmasearch", "found in random order")))
    say(
        f"\nAfter {BUDGET} judgements sigmasearch had found {found[-1] / total:.0%} of them, "
        f"and random order {by_chance[-1] / total:.0%}."
    )
    named = zip(results.repeats(), ("sigmasearch", "random order"), strict=True)
    save_plot(plot_repeats([replace(group, label=name) for group, name in named]), plot)
    say(f"Saved the recall plot as {plot}. To do the judging yourself: sigmasearch demo --review")


def _review(digit: int, path: Path, port: int, no_browser: bool) -> None:
    from sigmasearch.cli.review import review
    from sigmasearch.project import Project, Settings

    if path.exists():
        tell(f"Reopening {path}. Delete it to start afresh.")
    else:
        from sigmasearch.experiments.digits import digits, pictures

        items, shown = digits()
        settings = Settings(goal="search", criteria=f"The image shows the digit {digit}.")
        with Project.create(path, items, settings=settings, images=pictures(items)) as project:
            project.label(str(items.ids[(shown == digit).argmax()]), "yes", note="The example to start from.")
        tell(f"Created {path}, with one example of the digit {digit} already marked as relevant.")
    review(path, port=port, no_browser=no_browser)
