"""The project's model: a goal that is kept in step with the log, and its cache on disk."""

import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.items import Collection
from sigmasearch.project.answers import ANY_ANSWER, SKIP
from sigmasearch.project.ranking.assembly import assemble
from sigmasearch.project.ranking.goals import Estimator, new_estimator
from sigmasearch.project.state.ledger import Snapshot
from sigmasearch.project.state.store import Store
from sigmasearch.project.storage.arrays import arrays_with
from sigmasearch.project.views import Neighbour, Prediction, Reason

_REVISION = re.compile("[0-9a-f]{32}")


class Learner:
    """Takes items by their record's position, and answers in their stored form. One thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._items: Collection | None = None
        self._revision = self._design = ""
        self._told: dict[int, str] = {}
        self._aside: frozenset[int] = frozenset()
        self._unseen: list[int] = []
        """Items whose picture could not be read. Their average vector would make them the first picks."""
        self._unsaved = False
        self._state: Snapshot | None = None
        self._estimator: Estimator | None = None

    @property
    def estimator(self) -> Estimator:
        assert self._estimator is not None
        return self._estimator

    @property
    def goal(self) -> Any:
        return self.estimator.goal

    @property
    def state(self) -> Snapshot:
        assert self._state is not None
        return self._state

    def catch_up(self, state: Snapshot) -> None:
        if state is self._state:
            return
        if self._state is None:  # New, or interrupted halfway through the lines below.
            self._design = ""
        self._state = None
        if state.grouping.revision != self._revision:
            self._revision, self._items, self._estimator = "", None, None
            self._items = assemble(self._store, state.grouping, cache=self._cache(state.grouping.revision))
            stored = arrays_with(self._store.database, "unseen", state.grouping.last_import)
            unseen = (position for arrays in stored for position in arrays.load_json("unseen"))
            self._unseen = [each for each in unseen if each not in state.grouping.merges]
            self._revision, self._design = state.grouping.revision, ""
        assert self._items is not None
        settings = state.settings
        design = repr(("goal", settings.goal, state.classes, settings.query, settings.rule, settings.seed))
        if design != self._design:
            self._estimator = new_estimator(self._items, settings, state.classes)
            if saved := self._items.cache.load(design):
                self.goal.resume(saved)
            self._design, self._told, self._aside = design, {}, frozenset()
        self._retell(state)
        self._state = state

    def pick(self, count: int, out: Sequence[int]) -> list[int]:
        """The next items, given that those in `out` are with someone."""
        self._unsaved = True
        last = [item for item in self._unseen if self._is_open(item) and item not in out]
        return [*self._ask(count, out), *last][:count]

    def pick_after(self, item: int, answer: str, out: Sequence[int], avoid: Iterable[int]) -> int | None:
        """What `pick` would give if the item got this answer, were the items in `avoid` not there."""
        is_told = answer != SKIP and self._askable([item])
        assuming = {item: self.estimator.value(answer)} if is_told else None
        return next(iter(self._ask(1, out, [*avoid, item] if answer == SKIP else avoid, assuming)), None)

    def _ask(
        self,
        count: int,
        out: Sequence[int],
        avoid: Iterable[int] = (),
        assuming: dict[int, Any] | None = None,
    ) -> list[int]:
        pending = self._askable(out) if self.estimator.allows_for_pending else []
        hidden = set(self._askable([*avoid, *out])).difference(pending)
        try:
            for item in hidden:
                self.goal.set_aside(item)
            return list(map(int, self.goal.ask_batch(count, exclude=pending, assuming=assuming)))
        finally:
            for item in hidden:
                self.goal.put_back(item)

    def likely_answers(self, item: int) -> list[str]:
        """The answers worth preparing for, the likeliest first."""
        if not self._askable([item]):  # The model has learned from the first opinion already.
            return [ANY_ANSWER, SKIP]
        return self.estimator.likely_answers(self.goal.items.position(item))

    def most_doubted(self, count: int, out: Sequence[int]) -> list[int]:
        """The judged items not in `out` that all the other answers make likeliest to be relevant."""
        candidates = self.state.answers.keys() - set(out)
        if not candidates:
            return []
        chances = self.goal.left_out_relevance()
        return sorted(candidates, key=lambda item: (-chances[item], item))[:count]

    def predictions(self, positions: Iterable[int], left: float | None) -> list[Prediction]:
        items = map(self.state.grouping.item_of, positions)
        return self.estimator.predictions(list(map(self.goal.items.position, items)), left)

    def reason(self, position: int, origin: str, left: float | None) -> Reason:
        tables, item = self._store.tables, self.state.grouping.item_of(position)
        (expected,) = self.predictions([item], left)
        explanation = self.goal.explain(item)
        neighbours = []
        for each in explanation.judged:
            id, title = self._store.heading(int(each.id))
            answer, has_image = self.state.answers[each.id], tables.has_image(int(each.id))
            neighbours.append(Neighbour(id, title, answer, float(each.weight), bool(each.linked), has_image))
        words = [(word, float(weight)) for word, weight in explanation.words]
        trust = {source: float(share) for source, share in explanation.trust.items()}
        return Reason(
            origin,
            expected.probability,
            expected.answer,
            neighbours,
            words,
            trust,
            deviation=expected.deviation,
            more_linked=explanation.more_linked,
        )

    def shares(self) -> dict[str, float]:
        """The model's estimate of each class's share."""
        estimated = self.goal.proportions()
        total = sum(estimated[name] for name in self.state.classes)
        return {name: float(estimated[name] / total) for name in self.state.classes}

    def save(self) -> None:
        """Leave the model's numbers for the next process."""
        if self._unsaved and self._state is not None and self._items is not None:
            self._unsaved = False
            if arrays := self.goal.snapshot():
                self._items.cache.store(self._design, arrays)

    def _askable(self, items: Iterable[int]) -> list[int]:
        return [item for item in dict.fromkeys(items) if self._is_open(item) and item not in self._aside]

    def _is_open(self, item: int) -> bool:
        state = self.state
        is_settled = item in state.answers or item in state.skipped or item in state.grouping.originals
        return item < state.grouping.records and not is_settled

    def _retell(self, state: Snapshot) -> None:
        """Leave the goal as if it had just been told these answers in this order."""
        aside = state.skipped.union(self._unseen)
        for item in self._aside - aside:
            self.goal.put_back(item)
        kept = [item for item in self._told if item in state.answers]
        in_order = 0
        for told, (item, answer) in zip(kept, state.answers.items(), strict=False):
            if told != item or not (self.estimator.corrects or self._told[item] == answer):
                break
            in_order += 1
        for item in [*(self._told.keys() - state.answers.keys()), *kept[in_order:]]:
            self.goal.retract(item)
            del self._told[item]
        news = {item: answer for item, answer in state.answers.items() if self._told.get(item) != answer}
        self.goal.tell_many({item: self.estimator.value(answer) for item, answer in news.items()})
        for item in aside - self._aside:
            self.goal.set_aside(item)
        self._told, self._aside = dict(state.answers), aside

    def _cache(self, revision: str) -> ArrayCache:
        """The cache for this content. Those for any other content are removed."""
        with suppress(OSError):
            for folder in self._store.cache_folder.iterdir():
                if folder.name != revision and _REVISION.fullmatch(folder.name):
                    shutil.rmtree(folder, ignore_errors=True)
        # A project may come from someone else, so its revision is not trusted as a path.
        return ArrayCache(self._store.cache_folder / revision if _REVISION.fullmatch(revision) else None)
