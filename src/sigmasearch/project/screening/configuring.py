"""Change the settings, and run the audit."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any

from sigmasearch.errors import InputError
from sigmasearch.project.base import OpenProject
from sigmasearch.project.errors import StaleError
from sigmasearch.project.settings import Settings
from sigmasearch.project.state.ledger import Ledger

if TYPE_CHECKING:
    from sigmasearch import stopping as stopping_tests

# A new seed would give a failed audit a second chance.
_FIXED = ("goal", "seed", "embeddings", "image_model")
CHANGEABLE = tuple(field.name for field in fields(Settings) if field.name not in _FIXED)


class Configuring(OpenProject):
    def configure(self, *, expected: Mapping[str, Any] | None = None, **changes: Any) -> Settings:
        """Change some of the settings, and return all of them.

        Args:
            expected: The settings as the caller last saw them. If one that is being changed has another
                value by now, `StaleError` is raised and nothing changes.
            **changes: Any fields of `Settings` but `goal`, `seed`, `embeddings` and `image_model`. None
                leaves one as it is.
        """
        changes = {name: new for name, new in changes.items() if new is not None}
        for name in changes.keys() - CHANGEABLE:
            raise InputError(f"{name} cannot be changed. These can: {', '.join(CHANGEABLE)}.")
        if changes.get("rule") or changes.get("query"):
            from sigmasearch.project.ranking.goals import check_settings
            from sigmasearch.project.storage.arrays import arrays_with

            with self._store.reading() as log:
                settings = replace(log.settings, **changes)
                has_graph = bool(log.links or arrays_with(self._store.database, "vectors", len(log.lines)))
            check_settings(settings, self._store.sources, has_graph)
        with self._store.writing() as log:
            old, new = log.settings, replace(log.settings, **changes)
            if new == old:
                return old
            _check_change(log, new, expected or {})
            self._store.append("settings", detail=asdict(new))
            self._store.refresh()
            if (new.query, new.rule, new.classes) != (old.query, old.rule, old.classes):
                self._store.leases.outdate("picked")
            if new.recall_target != old.recall_target and log.auditing and self._auditor(log).running:
                self.start_audit()
            return new

    def start_audit(self, reviewer: str = "", key: str | None = None) -> None:
        """Start or resume the audit, during which `next` gives items drawn at random."""
        with self._store.writing() as log:
            plan = self._auditor(log).start()
            if plan is not None and key not in log.requests:
                self._store.append("audit", log.name(reviewer), detail=asdict(plan), request=key)
                self._store.leases.outdate("picked")

    def pause_audit(self, reviewer: str = "") -> None:
        """Go back to the model's picks. The audit's evidence is kept."""
        with self._store.writing() as log:
            if log.auditing:
                self._store.append("pause", log.name(reviewer))
                self._store.leases.outdate("audited")

    def audits(self) -> list[dict[str, Any]]:
        """What was fixed each time that an audit started or resumed."""
        with self._store.reading() as log:
            return log.audit_plans

    def stopping(self) -> stopping_tests.Assessment | stopping_tests.Sample | None:
        """Whether a search can stop, or what the audit says of class shares. None for numbers."""
        from sigmasearch.project.screening.audit_log import verdict

        with self._store.reading() as log:
            return verdict(self._store, log)

    def stopping_log(self) -> stopping_tests.Log:
        """The settled decisions as the audit reads them, with a row for each judgement and undo."""
        with self._store.reading() as log:
            return self._auditor(log).log

    def _auditor(self, log: Ledger) -> stopping_tests.Auditor:
        from sigmasearch.project.screening.audit_log import auditor

        if not log.settings.answers.has_audit:
            raise InputError(
                f"An audit checks recall or class shares, and the goal {log.settings.goal} has neither."
            )
        return auditor(self._store, log)


def _check_change(log: Ledger, new: Settings, expected: Mapping[str, Any]) -> None:
    old = log.settings
    for name in expected.keys() & CHANGEABLE:
        seen, now = expected[name], getattr(old, name)
        if getattr(new, name) != now and now != (tuple(seen) if isinstance(seen, list) else seen):
            raise StaleError(
                f"Someone has changed the {name.replace('_', ' ')} since you opened the settings. "
                "Nothing was saved. Look at their change, and then make yours."
            )
    if new.recall_target != old.recall_target:
        new.check_is_search("a recall target")
    # With two screeners, the first opinions are hidden, and refusing for their sake would show them.
    decided = {
        line.answer for case in log.cases["screening"].values() if case.is_decided for line in case.voices
    }
    if new.classes and (dropped := sorted(decided - set(new.classes))):
        raise InputError(
            f"Items are judged as {', '.join(dropped)}, so the classes must still include that. "
            "Give those items another class first."
        )
