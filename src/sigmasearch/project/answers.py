"""What an answer is, for each goal. Nothing else in a project needs to know the goals by name."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Literal

from sigmasearch import formats
from sigmasearch.errors import InputError

GoalName = Literal["search", "classify", "survey", "regress", "maximize", "minimize"]
Stage = Literal["screening", "full-text", "second-look"]
SCREENING: Final = "screening"
FULL_TEXT: Final = "full-text"
SECOND_LOOK: Final = "second-look"
SECOND_LOOK_ORIGIN = "second look"
YES, NO, MAYBE, SKIP, NOT_RETRIEVED = "yes", "no", "maybe", "skip", "not-retrieved"
FULL_TEXT_ANSWERS = (YES, NO, NOT_RETRIEVED)
ANY_ANSWER = "\0"
"""Stands for every answer where the next pick does not depend on which is given. Nobody can type it."""
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class AnswerKind:
    """The answers that a goal takes. The fields tell a front end what to offer."""

    goal: GoalName
    kind: Literal["relevance", "class", "number"]
    has_classes: bool = False
    takes_query: bool = False
    has_audit: bool = False
    direction: int = 0
    """1 if higher numbers are sought, -1 if lower ones are, and otherwise 0."""

    def choices(self, classes: Sequence[str]) -> tuple[str, ...]:
        """The answers to offer beside skip. There are none for numbers."""
        return tuple(classes)

    def parse(self, given: object, classes: Sequence[str] = ()) -> str:
        """The form in which an answer is stored. One of `classes` is returned in its own spelling."""
        text = "" if given is None else tidy(str(given))
        if not text:
            raise InputError("The answer is empty.")
        return SKIP if text.casefold() == SKIP else self._parse(text, classes)

    def keeps(self, answer: str) -> bool:
        """Whether the answer makes an item one of those sought."""
        return False

    def as_told(self, answer: str) -> str:
        """The answer as the model and the audit take it, to which a maybe is a yes."""
        return YES if self.keeps(answer) else answer

    def _parse(self, text: str, classes: Sequence[str]) -> str:
        return spelled_as(text, classes)


class _Relevance(AnswerKind):
    def choices(self, classes: Sequence[str]) -> tuple[str, ...]:
        return (YES, NO, MAYBE)

    def keeps(self, answer: str) -> bool:
        return answer in (YES, MAYBE)

    def _parse(self, text: str, classes: Sequence[str]) -> str:
        answer, _ = formats.parse_decision(text)
        if answer is None:
            raise InputError(f'"{text}" is not an answer. Write yes, no, maybe or skip.')
        return answer


class _Numbers(AnswerKind):
    def _parse(self, text: str, classes: Sequence[str]) -> str:
        try:
            value = float(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)
        except ValueError:
            try:
                value = formats.parse_values({"": text})[""]
            except InputError:
                value = math.nan
        if not abs(value) < 1e100:  # Also false for NaN. Squares of larger numbers overflow in the model.
            raise InputError(f'"{text}" is not a usable number. Answer with one such as -3.5, or skip.')
        return repr(value).removesuffix(".0")


GOALS: dict[str, AnswerKind] = {
    each.goal: each
    for each in (
        _Relevance("search", "relevance", takes_query=True, has_audit=True),
        AnswerKind("classify", "class", has_classes=True, has_audit=True),
        AnswerKind("survey", "class", has_classes=True, has_audit=True),
        _Numbers("regress", "number"),
        _Numbers("maximize", "number", direction=1),
        _Numbers("minimize", "number", direction=-1),
    )
}


def stored_stage(stage: str) -> str:
    """A second look is one more opinion at screening."""
    return SCREENING if stage == SECOND_LOOK else stage


def full_text_answer(given: object) -> str:
    """The stored form of an answer about a full text, where there is no later stage for a maybe."""
    if re.sub(r"[\s_]", "-", tidy(str(given)).casefold()) == NOT_RETRIEVED:
        return NOT_RETRIEVED
    try:
        answer = GOALS["search"].parse(given)
    except InputError:
        answer = MAYBE
    if answer == MAYBE:
        raise InputError(f'"{given}" is no answer for a full text. Write yes, no, {NOT_RETRIEVED} or skip.')
    return answer


def spelled_as(text: str, known: Sequence[str]) -> str:
    """The one of `known` that differs from the text only in case, or else the text."""
    return next((name for name in known if name.casefold() == text.casefold()), text)


def tidy(text: str) -> str:
    """The same text however it was spaced or composed."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", " ").split())
