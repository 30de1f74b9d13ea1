"""What a project is for, and which answers fit that."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from sigmasearch import formats
from sigmasearch.errors import InputError
from sigmasearch.settings import check_target

GoalName = Literal["search", "classify", "survey", "regress"]
YES, NO, SKIP = "yes", "no", "skip"
MOST_CLASSES = 1000


@dataclass(frozen=True)
class Settings:
    goal: GoalName = "search"
    classes: tuple[str, ...] = ()
    """The answers allowed in classify and survey. If there are none, every new answer makes a class."""
    criteria: str = ""
    """What counts as relevant, shown to reviewers. The model does not read it."""
    query: str = ""
    """A sentence about what is sought, which steers the first picks of a search in texts."""
    recall_target: float = 0.95
    seed: int = 0
    rule: str = ""
    """A key of `rules.BY_NAME`, or "" for the goal's default."""
    embeddings: str = ""
    """The language model that gives each record a vector as it is imported, or "" for none."""

    def __post_init__(self) -> None:
        if self.goal not in get_args(GoalName):
            raise InputError(f'"{self.goal}" is not a goal. Choose {", ".join(get_args(GoalName))}.')
        check_target(self.recall_target)
        if self.seed < 0:
            raise InputError(f"The seed must not be negative, but it is {self.seed}.")
        if self.query and self.goal != "search":
            raise InputError(f"A query steers a search, but the goal is {self.goal}.")
        if self.query and self.rule.casefold() not in ("", "adaptive"):
            raise InputError(f'The rule "{self.rule}" ignores a query. Leave one of them out.')
        if isinstance(self.classes, str):
            raise InputError("Give the classes as a list, not as one string.")
        object.__setattr__(self, "classes", tuple(_tidy(str(name)) for name in self.classes))
        if self.classes:
            self._check_classes()

    @property
    def has_classes(self) -> bool:
        return self.goal in ("classify", "survey")

    def answer(self, given: object, classes_in_use: Iterable[str] = ()) -> str:
        """The form in which an answer is stored: "yes", "no", "skip", a class or a number."""
        text = "" if given is None else _tidy(str(given))
        if not text:
            raise InputError("The answer is empty.")
        if text.casefold() == SKIP:
            return SKIP
        if self.has_classes:
            return self._class(text, self.classes or tuple(classes_in_use))
        if self.goal == "regress":
            return _number(text)
        if (answer := formats.parse_answer(text)) is None:
            raise InputError(f'"{text}" is not an answer. Write yes, no or skip.')
        return answer

    def _class(self, text: str, known: tuple[str, ...]) -> str:
        for name in known:
            if name.casefold() == text.casefold():
                return name
        if self.classes:
            raise InputError(
                f'"{text}" is not one of the classes: {", ".join(known)}. '
                "Answer with one of them or skip, or add it with `sigmasearch set --classes`."
            )
        if len(known) >= MOST_CLASSES:
            raise InputError(f'"{text}" would be one class more than the limit of {MOST_CLASSES:,}.')
        return text

    def _check_classes(self) -> None:
        folded = {name.casefold() for name in self.classes}
        if not self.has_classes:
            raise InputError(f"Classes belong to the goals classify and survey, but the goal is {self.goal}.")
        if folded & {"", SKIP}:
            raise InputError('A class cannot be blank, or be called "skip", which passes over an item.')
        if len(folded) < len(self.classes):
            raise InputError(f"A class is named twice in: {', '.join(self.classes)}.")
        if not 2 <= len(folded) <= MOST_CLASSES:
            raise InputError(f"Name from 2 to {MOST_CLASSES:,} classes, not {len(folded):,}.")


def reviewer_name(name: str) -> str:
    """The same name however it was spaced or composed."""
    return _tidy(name)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", " ").split())


def _number(text: str) -> str:
    try:
        value = float(text)
    except ValueError:
        try:
            value = formats.parse_values({"": text})[""]
        except InputError:
            value = math.nan
    if not abs(value) < 1e100:  # Also false for NaN. Squares of larger numbers would overflow in the model.
        raise InputError(f'"{text}" is not a usable number. Answer with one such as -3.5, or skip.')
    return repr(value).removesuffix(".0")
