"""Whether acknowledged judgements survive kills, a full disk and several writers.

    python -m benchmarks.durability [--kills 200] [--small-disk FOLDER]

FOLDER must be on a file system of a few megabytes, which the run fills up. Without it, a limit on file size
stands in for the full disk.
"""

import argparse
import contextlib
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sigmasearch.project import Project

RECORDS = 400
WORDS = [f"word{number}" for number in range(500)]


def write_records(path: Path, prefix: str, dice: random.Random) -> Path:
    rows = (f"{prefix}{row},{' '.join(dice.choices(WORDS, k=60))}\n" for row in range(RECORDS))
    path.write_text("id,abstract\n" + "".join(rows), encoding="utf-8")
    return path


def new_project(folder: Path, name: str) -> Path:
    path = folder / f"{name}.sigma"
    Project.create(path, write_records(folder / "first.csv", "a", random.Random(0))).close()
    return path


def start(*arguments: object, **options: object) -> subprocess.Popen:
    line = [sys.executable, "-m", "sigmasearch", *map(str, arguments)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def faults(path: Path, acknowledged: dict[str, str], imports: int = 0) -> Counter:
    """Open the project as the next command would, and compare it with what was acknowledged."""
    with Project(path) as project:
        lost = sum(project.item(id).decision != answer for id, answer in acknowledged.items())
        done = len(project.imports())
        partial = project.status(estimates=False).records != RECORDS * done
    with contextlib.closing(sqlite3.connect(path)) as connection:
        damaged = connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    return Counter(lost=lost + (done <= imports), damaged=int(damaged or partial))


def kills(folder: Path, count: int, add_every: int = 4, aimed_every: int = 2) -> Counter:
    """Kill `label` and `add` at random moments. Some moments are drawn from within the write itself."""
    path, dice = new_project(folder, "kills"), random.Random(1)
    journal = path.with_name(f"{path.name}-journal")
    acknowledged: dict[str, str] = {}
    seconds: dict[str, float] = {}
    outcome, imports, turn = Counter(), 0, 0
    while outcome["trials"] < count:
        turn += 1
        earlier, id = f"a{2 * turn % RECORDS}", f"a{(2 * turn + 1) % RECORDS}"
        answer = dice.choice(["yes", "no", "skip"])
        with start("label", path, earlier, answer) as process:
            if process.stdout.readline():  # Something to lose, from a process that gets no time to tidy up.
                acknowledged[earlier] = answer
            process.kill()
        if outcome["trials"] % add_every == add_every - 1:
            arguments = ["add", path, write_records(folder / "more.csv", f"t{turn}-", dice)]
        else:
            arguments = ["label", path, id, answer]
            acknowledged.pop(id, None)
        name, began, process = str(arguments[0]), time.monotonic(), start(*arguments)
        if dice.randrange(aimed_every) == 0:
            while process.poll() is None and not journal.exists():
                time.sleep(0.0001)
            time.sleep(dice.uniform(0, 0.002 if name == "label" else 0.012))
            process.kill()
        elif name in seconds:
            time.sleep(dice.uniform(0, seconds[name]))
            process.kill()
        said, complaint = process.communicate()
        if process.returncode == 0:
            seconds[name] = time.monotonic() - began
        elif complaint.startswith("Error"):
            raise RuntimeError(complaint)
        else:
            outcome.update({"trials": 1, name: 1, "mid-write": int(journal.exists())})
        if said and name == "label":
            acknowledged[id] = answer
        imports += bool(said) and name == "add"
        outcome += faults(path, acknowledged, imports)
        # A journal that SQLite had not begun to fill is left in place, and would spoil the next aim.
        journal.unlink(missing_ok=True)
    return outcome + Counter(acknowledged=len(acknowledged))


def full_disk(folder: Path, small_disk: Path | None = None, labels: int = 30) -> Counter:
    """Judge, with long notes, while space runs out; then free some and judge again."""
    path, options, ballast = new_project(small_disk or folder, "full"), {}, None
    if small_disk is None:
        import resource

        limit = path.stat().st_size + 100_000
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    else:
        ballast = small_disk / "ballast"
        ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - 200_000))
    commands = [["label", path, f"a{row}", "yes", "--note", "note " * 6000] for row in range(labels)]
    commands.append(["add", path, write_records(folder / "more.csv", "b", random.Random(2))])
    acknowledged, outcome = {}, Counter()
    for arguments in commands:
        process = start(*arguments, **options)
        _, complaint = process.communicate()
        if process.returncode == 0:
            acknowledged[str(arguments[2])] = "yes"
        outcome.update(trials=1, refused=int("Nothing was saved" in complaint))
    if ballast is not None:
        ballast.unlink()
    outcome += faults(path, acknowledged)
    outcome["damaged"] += not start("label", path, "a399", "no").communicate()[0]
    return outcome + Counter(acknowledged=len(acknowledged))


def writers(folder: Path, each: int, count: int = 4) -> Counter:
    """Several people run `label` at once, while one more runs `add`."""
    path = new_project(folder, "writers")

    def write(number: int) -> dict[str, str]:
        ids = [f"a{row}" for row in range(number * each, (number + 1) * each)]
        return {
            id: "no" for id in ids if start("label", path, id, "no", "--reviewer", number).communicate()[0]
        }

    adding = start("add", path, write_records(folder / "more.csv", "b", random.Random(3)))
    with ThreadPoolExecutor(count) as pool:
        acknowledged = {id: answer for part in pool.map(write, range(count)) for id, answer in part.items()}
    added = bool(adding.communicate()[0])
    counts = Counter(trials=count * each + 1, acknowledged=len(acknowledged))
    return (
        faults(path, acknowledged, added)
        + counts
        + Counter(refused=count * each + 1 - len(acknowledged) - added)
    )


def reopened(folder: Path, steps: int) -> Counter:
    """Picks of one process per step, with the cache kept and removed, against one uninterrupted process."""

    def answer(id: str) -> str:
        return ["yes", "no", "no", "no", "skip"][int(id[1:]) % 5]

    with Project(new_project(folder, "steady")) as project:
        expected = [project.label(id := project.next()[0].id, answer(id)).id for _ in range(steps)]
    outcome = Counter()
    for name in ("cached", "uncached"):
        path = new_project(folder, name)
        for wanted in expected:
            id = json.loads(start("next", path, "--json").communicate()[0])[0]["id"]
            said = start("label", path, id, answer(id)).communicate()[0]
            outcome.update(trials=1, acknowledged=bool(said), differing=int(id != wanted))
            if name == "uncached":
                shutil.rmtree(path.with_name(f"{path.name}.cache"), ignore_errors=True)
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--small-disk", type=Path)
    options = parser.parse_args()
    print("| Trial | Commands | Judgements acknowledged | Lost | Damaged projects | Detail |")
    print("| --- | --- | --- | --- | --- | --- |")
    failed = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, trial, details in (
            ("Killed", lambda: kills(folder, options.kills), ("label", "add", "mid-write")),
            ("Full disk", lambda: full_disk(folder, options.small_disk), ("refused",)),
            ("Four writers and an import", lambda: writers(folder, 50), ("refused",)),
            ("Reopened for each pick", lambda: reopened(folder, 12), ("differing",)),
        ):
            outcome = trial()
            figures = " | ".join(str(outcome[key]) for key in ("trials", "acknowledged", "lost", "damaged"))
            print(
                f"| {title} | {figures} | {', '.join(f'{outcome[key]} {key}' for key in details)} |",
                flush=True,
            )
            failed |= bool(outcome["lost"] or outcome["damaged"] or outcome["differing"])
            failed |= bool(outcome["refused"]) != (title == "Full disk")
    sys.exit(failed)


if __name__ == "__main__":
    main()
