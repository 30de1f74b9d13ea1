"""The posterior that rules read: a prior, the answers so far, and numbers brought up to date on demand."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Protocol, Self, cast

import numpy as np

from sigmasearch.arrays import Arrays, Matrix, Vector
from sigmasearch.model.answers import Answer, Answers
from sigmasearch.model.prior import Conditional, Estimates, Observation, Prior


class Follower(Protocol):
    """State that a rule builds up from the answers."""

    def __init__(self, prior: Any) -> None: ...

    def catch_up(self, answers: Answers) -> None: ...

    def copy(self) -> Self: ...

    def save(self) -> Arrays: ...

    def resume(self, saved: Arrays, answers: Answers) -> None:
        """Start from `save` output, unless these answers have outdated it."""


class Posterior:
    """A Gaussian over the items with covariance C. Nothing is computed until it is read.

    Arrays are live and read-only by convention: copy one to keep it past the next answer.
    """

    def __init__(self, prior: Prior, answers: Answers, parent: Posterior | None = None) -> None:
        self.prior = prior
        self.answers = answers
        self.noise = prior.noise
        """The variance of one new label."""
        self.baseline = prior.baseline(answers.baseline)
        self._parent = parent
        self._adapted: Prior = prior
        self._conditional: Conditional | None = None
        self._observations: dict[int, Observation] = {}
        self._noises = np.zeros(len(prior.items))  # Of the observations; other entries mean nothing.
        self._read = -1  # How much of the journal is reflected in the numbers.
        self._companions: dict[Prior, Posterior] = {}
        self._without_pending: Posterior | None = None
        self._bounds: dict[Hashable, Any] = {}
        self._memos: dict[Hashable, tuple[int, Any]] = {}
        self._followers: dict[type, Follower] = {}
        self._saved: Arrays = {}
        self._path = ""

    @property
    def conditional(self) -> Conditional:
        if self._read != len(self.answers.journal):
            self._catch_up()
        assert self._conditional is not None
        return self._conditional

    @property
    def adapted(self) -> Prior:
        """The prior as the answers have weighted it."""
        self.conditional  # noqa: B018
        return self._adapted

    @property
    def field(self) -> Posterior | None:
        """The same answers under the field that the prior keeps beside it, if it keeps one."""
        return None if self.prior.field is None else self.under(self.prior.field)

    @property
    def is_current(self) -> bool:
        """Whether the numbers have been read since the last answer."""
        return self._read == len(self.answers.journal)

    @property
    def means(self) -> Matrix:
        """Items × outputs."""
        return self.conditional.means

    @property
    def mean(self) -> Vector:
        """One value per item, or a row per item where there is an output for each class."""
        means = self.conditional.means
        return means if self.answers.per_class else means[:, 0]

    @property
    def variance(self) -> Vector:
        return self.conditional.variance

    @property
    def estimates(self) -> Estimates | None:
        """How to bound and refine the variances where they are estimates; None where they are exact."""
        return self.conditional.estimates

    @property
    def variance_range(self) -> tuple[Vector, Vector] | None:
        """Likely lower and upper limits where the variances are estimates; None where they are exact."""
        return self.estimates.variance_range if self.estimates else None

    @property
    def steady_variance(self) -> Vector:
        """The variances or, where they are estimates, upper limits, which earlier picks have not refined."""
        limits = self.variance_range
        return limits[1] if limits else self.variance

    @property
    def row_sums(self) -> Vector:
        """C·1: each item's covariance with the sum over all items."""
        return self.conditional.row_sums

    @property
    def square_sums(self) -> Vector:
        """The squared length of each column of C."""
        return self.conditional.square_sums

    def column(self, position: int) -> Vector:
        return self.conditional.column(position)

    def apply(self, vector: Vector) -> Vector:
        """C·vector."""
        return self.conditional.apply(np.asarray(vector, dtype=np.float64))

    @property
    def observations(self) -> Mapping[int, Observation]:
        """What the numbers are conditioned on, by item position."""
        self.conditional  # noqa: B018
        return self._observations

    @property
    def answer_noise(self) -> Vector:
        """The noise of each answered item's observation, in the order of `answers.positions`."""
        self.conditional  # noqa: B018
        return self._noises[self.answers.positions]

    @property
    def bounds(self) -> dict[Hashable, Any]:
        """Where a rule keeps upper bounds between picks. Emptied whenever a covariance may have grown."""
        self.conditional  # noqa: B018
        return self._bounds

    def memo[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Compute something at most once between two answers."""
        stamp, result = self._memos.get(key, (-1, None))
        if stamp != len(self.answers.journal):
            result = compute()
            self._memos[key] = len(self.answers.journal), result
        return cast(Result, result)

    def follower[Kind: Follower](self, kind: type[Kind]) -> Kind:
        """This posterior's own `kind(prior)`, caught up with the answers. A what-if gets a copy."""
        if kind not in self._followers:
            self._followers[kind] = (
                kind(self.prior) if self._parent is None else self._parent.follower(kind).copy()
            )
            if saved := self._take_saved(f"{self._path}/{kind.__name__}."):
                self._followers[kind].resume(saved, self.answers)
        self._followers[kind].catch_up(self.answers)
        return cast(Kind, self._followers[kind])

    def under(self, prior: Prior) -> Posterior:
        """The same answers under another prior, such as one of `prior.sources`."""
        if prior is self.prior:
            return self
        if prior not in self._companions:
            parent = None if self._parent is None else self._parent.under(prior)
            companion = self._companions[prior] = Posterior(prior, self.answers, parent)
            companion._path = _path(self.prior, prior)
            if companion._path:
                companion._saved = self._saved
        return self._companions[prior]

    def with_companions(self) -> list[Posterior]:
        """This posterior, and those that `under` has made."""
        return [self, *self._companions.values()]

    def what_if(self) -> Posterior:
        """A scratch copy whose `answers` can be changed freely. Use it up before the real ones change."""
        return Posterior(self.prior, self.answers.copy(), parent=self)

    @property
    def without_pending(self) -> Posterior:
        """For what reads only the means, which items out for judgement do not move."""
        if not self.answers.pending:
            return self
        if self._without_pending is None:
            self._without_pending = Posterior(self.prior, self.answers.without_pending(), self._parent)
        return self._without_pending

    def save(self) -> Arrays:
        """Arrays that let `resume` skip costly work, for this posterior and those of its sources."""
        saved: Arrays = {}
        for part in (self, *(each for each in self._companions.values() if each._path)):
            if part._conditional is not None and (arrays := part._conditional.save()):
                seen = part._observations
                arrays = arrays | {
                    "signature": np.array(part._adapted.signature),
                    "observed": np.array(list(seen), dtype=np.int64),
                    "observed_values": np.array([each.values for each in seen.values()]),
                    "observed_noise": np.array([each.noise for each in seen.values()]),
                }
                saved |= {f"{part._path}.{name}": array for name, array in arrays.items()}
            for kind, follower in part._followers.items():
                saved |= {
                    f"{part._path}/{kind.__name__}.{name}": each for name, each in follower.save().items()
                }
        return saved

    def resume(self, saved: Arrays) -> None:
        """Start from `save` output of the same prior. Its answers may differ from the present ones."""
        self._saved.update(saved)

    def _take_saved(self, prefix: str) -> Arrays:
        keys = [key for key in self._saved if key.startswith(prefix)]
        return {key.removeprefix(prefix): self._saved.pop(key) for key in keys}

    def _catch_up(self) -> None:
        journal, pending = self.answers.journal, self.answers.pending
        try:
            if self._conditional is None and self._parent is not None:
                self._adapted = self._parent.adapted
            if (adapted := self.prior.adapted(self.answers, self._adapted)) is not self._adapted:
                self._adapted, self._conditional, self._observations = adapted, None, {}
                self._bounds.clear()
            changed = self._start() if self._conditional is None else journal[self._read :]
            if pending:
                self._absorb(self._heard(each for each in changed if each not in pending))
                self._absorb(self._imagined(each for each in changed if each in pending))
            else:
                self._absorb(self._heard(changed))
        except BaseException:
            # An interrupted update leaves the numbers half changed.
            self._conditional, self._observations, self._read = None, {}, -1
            raise
        self._read = len(journal)

    def _start(self) -> Iterable[int]:
        """Take over earlier numbers if there are any, and return the items that may differ from them."""
        if (parent := self._parent) is not None and parent.adapted is self._adapted:
            self._conditional = parent.conditional.copy()
            self._observations = dict(parent._observations)
            self._noises = parent._noises.copy()
            self._bounds = {key: bound.copy() for key, bound in parent._bounds.items()}
            return self.answers.journal[parent._read :]
        saved = self._take_saved(f"{self._path}.")
        if saved and str(saved.pop("signature", "")) == self._adapted.signature:
            rows = zip(
                *(saved.pop(f"observed{part}").tolist() for part in ("", "_values", "_noise")), strict=True
            )
            self._observations = {
                position: Observation(tuple(values), noise) for position, values, noise in rows
            }
            self._noises[list(self._observations)] = [each.noise for each in self._observations.values()]
            self._conditional = self._adapted.restore(saved, self._observations, self.baseline)
        return [*self._observations, *self.answers.current, *self.answers.pending]

    def _heard(self, positions: Iterable[int]) -> dict[int, Observation | None]:
        changes = {}
        for position in positions:
            answer = self.answers.current.get(position)
            new = None if answer is None else self.prior.observe(position, answer)
            if new != self._observations.get(position):
                changes[position] = new
        return changes

    def _imagined(self, positions: Iterable[int]) -> dict[int, Observation | None]:
        """Observations that shrink the variances and leave the means alone."""
        assert self._conditional is not None
        changes: dict[int, Observation | None] = {}
        for position in positions:
            means = self._conditional.means[position]
            noise = self.prior.observe(position, Answer(self.answers.baseline)).noise
            if (old := self._observations.get(position)) is not None:  # A bandit's arm, pulled again.
                share = old.noise / (old.noise + noise)
                means, noise = share * means + (1 - share) * np.array(old.values), share * noise
            changes[position] = Observation(tuple(means.tolist()), noise)
        return changes

    def _absorb(self, changes: dict[int, Observation | None]) -> None:
        observations = self._observations
        if len(changes) > 1 and len(changes) > self._adapted.updates_per_rebuild(len(self.answers)):
            self._conditional = None
        for position, new in changes.items():
            old = observations.get(position)
            if old is not None and (new is None or new.noise > old.noise):
                self._bounds.clear()
            if new is None:
                del observations[position]
            else:
                observations[position], self._noises[position] = new, new.noise
            if self._conditional is not None and not self._conditional.update(position, old, new):
                self._conditional = None
        if self._conditional is None:
            self._conditional = self._adapted.condition(observations, self.baseline)


def _path(whole: Prior, part: Prior) -> str:
    return next((name for name, source in whole.sources.items() if source is part), "")
