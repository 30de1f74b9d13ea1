"""Commands that create a project and add to it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from cyclopts import Parameter

from sigmasearch.cli.inputs import OTHER_FILES, Files, Pretrained
from sigmasearch.cli.options import CommaSeparated, FreeText, Reading, who
from sigmasearch.cli.output import print_json, say, tell
from sigmasearch.cli.render import command
from sigmasearch.errors import InputError, SigmaSearchError
from sigmasearch.phrases import counted
from sigmasearch.project import FileToImport, Project, Settings
from sigmasearch.project.answers import NO, SCREENING, YES, GoalName
from sigmasearch.project.files import check_new_project
from sigmasearch.project.views import FilePreview, ImportSummary, Preview

# At these sizes set-up takes seconds, which are better spent now than at the first `next`. Below them it is
# instant, and above them more files may be added before it is worth the wait.
_SET_UP_AT_IMPORT = range(1000, 30_001)
_MOST_LINKS_AT_IMPORT = 300_000


@Parameter(name="*", group=OTHER_FILES)
@dataclass(frozen=True, kw_only=True)
class MoreFiles(Files):
    """The files of an import beside its records, and whose the decisions in them are."""

    stage: Literal["screening", "full-text"] = SCREENING
    """The stage at which those decisions were made."""
    reviewer: str = ""
    """Who made them, where the file does not say."""

    def arguments(self, records: tuple[Path, ...], reading: Reading) -> tuple[list[Any], dict[str, Any]]:
        """The files and the keywords for `Project.add`."""
        whose: dict[str, Any] = {"stage": self.stage, "reviewer": self.reviewer}
        brings_decisions = self.has_answers or reading.label_column
        if (self.stage != SCREENING or self.reviewer) and not brings_decisions:
            raise InputError(
                "--stage and --reviewer describe imported decisions. "
                "Add --labels, --label-column, --included or --excluded."
            )
        files = [FileToImport(path, **whose) for path in records]
        files += [FileToImport(path, all_decided=YES, **whose) for path in self.included]
        files += [FileToImport(path, all_decided=NO, **whose) for path in self.excluded]
        if self.labels:
            files.append(FileToImport(self.labels, "labels", **whose))
        return files, {"edges": self.edges, "vectors": self.vectors, "hints": self.hints} | reading.keywords()


def init(
    project: Path,
    /,
    *records: Path,
    goal: GoalName = "search",
    classes: CommaSeparated = (),
    criteria: FreeText = "",
    query: FreeText = "",
    screeners: int = 1,
    full_text: bool = False,
    target: float = 0.95,
    seed: int = 0,
    rule: str = "",
    dry_run: bool = False,
    overwrite: bool = False,
    json: bool = False,
    more: MoreFiles = MoreFiles(),
    pretrained: Pretrained = Pretrained(),
    reading: Reading = Reading(),
) -> None:
    """Create a project from records, links or both, and account for every row.

    For example:

        sigmasearch init review.sigma examples/library.ris examples/database.csv --dry-run
        sigmasearch init review.sigma examples/library.ris examples/database.csv --query "sleep and memory"
        sigmasearch init team.sigma examples/library.ris --screeners 2 --full-text
        sigmasearch init fraud.sigma --edges examples/payments.csv
        sigmasearch init topics.sigma examples/database.csv --goal survey --classes sleep,diet,exercise
        sigmasearch init resumed.sigma examples/database.csv --label-column included

    Args:
        project: The file to create.
        records: Tables, reference exports, mailboxes, or folders of texts or images.
        goal: Find relevant items, predict every item's class, estimate class shares, predict a number,
            or find the highest or the lowest numbers.
        classes: The classes to classify or survey. Without them, each new answer makes a class.
        criteria: What counts as relevant, to show to reviewers.
        query: A sentence about what you seek, to steer the first picks of a search in texts.
        screeners: How many people judge each item. Two do not see each other's answers beforehand.
        full_text: Read the full text of the items that pass screening, as a second stage.
        target: The share of the relevant items that must be found before stopping.
        seed: Seeds random picks and the audit.
        rule: For research: a selection rule in place of the goal's default, such as random.
        dry_run: Show what each file is and what would be imported, and write nothing.
        overwrite: Replace an existing project, with all its judgements.
        json: Print the full import report as JSON.
    """
    settings = Settings(
        goal=goal,
        classes=tuple(classes),
        criteria=criteria,
        query=query,
        recall_target=target,
        seed=seed,
        rule=rule,
        screeners=screeners,
        full_text=full_text,
    )
    files, keywords = more.arguments(records, reading)
    keywords |= pretrained.keywords()
    if dry_run:
        check_new_project(project, overwrite)
        _show_preview(Project.preview_new(*files, settings=settings, **keywords), json)
        return
    with Project.create(project, *files, settings=settings, overwrite=overwrite, **keywords) as created:
        finish_import(created, created.imports()[-1], json)
    tell(f"Created {project}. Start judging with {command('review', project)} or {command('next', project)}.")


def add(
    project: Path,
    /,
    *records: Path,
    dry_run: bool = False,
    json: bool = False,
    more: MoreFiles = MoreFiles(),
    reading: Reading = Reading(),
) -> None:
    """Add records, links, hints or earlier decisions to a project.

    No id or decision in it changes. New items put the evidence of an earlier audit out of date.
    `undo --import` takes an import back.

    For example:

        sigmasearch add review.sigma examples/update.ris --dry-run
        sigmasearch add review.sigma examples/update.ris
        sigmasearch add fraud.sigma examples/accounts.csv

    Args:
        project: The project file.
        records: Tables, reference exports, mailboxes, or folders of texts or images.
        dry_run: Show what each file is and what would be imported, and write nothing.
        json: Print the full import report as JSON.
    """
    files, keywords = more.arguments(records, reading)
    with Project(project) as opened:
        if dry_run:
            _show_preview(opened.preview(*files, **keywords), json)
        else:
            finish_import(opened, opened.add(*files, reviewer=who(more.reviewer or None), **keywords), json)


def finish_import(project: Project, summary: ImportSummary, json: bool = False) -> None:
    """Print an import's report, and prepare the model if that is worth doing now."""
    if json:
        print_json(summary.report)
    else:
        say(summary.text)
        if "listed in the full report" in summary.text:
            tell(f"{command('history', project.path, '--imports', '--json')} prints the full report.")
        if summary.report["near_matches"] or any(file["duplicates"] for file in summary.report["files"]):
            tell(f"{command('merge', project.path)} shows duplicates and near matches side by side.")
    if summary.report["items"] in _SET_UP_AT_IMPORT and summary.report["links"] <= _MOST_LINKS_AT_IMPORT:
        tell("Preparing the model...")
        try:
            project.warm_up(keywords=False)
        except SigmaSearchError as error:
            tell(f"Warning: the import is complete, but the model could not be prepared. {error}")


def _show_preview(preview: Preview, json: bool) -> None:
    if json:
        print_json(asdict(preview))
    else:
        say("\n".join(map(_described, preview.files)))
        if preview.summary:
            say(f"\nThe import would report:\n{preview.summary.text}")
    if preview.problem:
        raise InputError(preview.problem)
    tell("This was a dry run, so nothing was written.")


def _described(file: FilePreview) -> str:
    if file.problem:
        return f"{file.name}: cannot be read as it is."
    holds = {"edges": "links", "labels": "decisions"}.get(file.role, file.role)
    lines = [f"{file.name}: {holds} ({file.format}), {counted(file.rows, 'row')}."]
    if file.columns:
        columns = (f"{name} ({use})" if use and use != name else name for name, use in file.columns.items())
        lines.append(f"  Columns: {', '.join(columns)}.")
    for offer in file.offers:
        counts = ", ".join(f"{count:,} {answer}" for answer, count in offer.counts.items())
        lines.append(f"  It holds {offer.description}: {counts}.")
    return "\n".join(lines)
