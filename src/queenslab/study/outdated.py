"""Setting aside the stored entries that a plugin would now draw or build differently.

Its file may be as it was, and yet read other data or have a constant that a script has changed.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from queenslab.core.generator import Recipe
from queenslab.errors import InputError
from queenslab.plugins.building import build_anew
from queenslab.plugins.loader import Plugin
from queenslab.plugins.models import ModelInfo, remodelled
from queenslab.plugins.problems import drawn, recipe_of
from queenslab.plugins.subproblem import whole_or_part
from queenslab.study.database import SET_ASIDE
from queenslab.study.inputs import Entry
from queenslab.study.results import Results
from queenslab.study.writer import Writer
from queenslab.terminal import say

_STORED = """SELECT id, key, instance, plugins, drawn, model_digest FROM entries
    WHERE plugins != '' AND NOT instr(plugins, ?)"""
_SET_ASIDE = "UPDATE entries SET plugins = plugins || ? WHERE id = ? AND NOT instr(plugins, ?)"
_BUILT = """SELECT DISTINCT entry, built FROM runs JOIN solvers ON solver = solvers.id
    WHERE model = ? AND model_plugins = ?"""
_SET_MODEL_ASIDE = """UPDATE solvers SET model_plugins = model_plugins || ?
    WHERE model = ? AND model_plugins = ?"""
_NOTE_MODEL = "UPDATE entries SET model_digest = ? WHERE id = ?"


class Outdated:
    """One for a whole command, so that each entry from before it is looked at just once."""

    def __init__(self, writer: Writer, plugins: Iterable[Plugin]) -> None:
        self._writer, self._has_warned = writer, False
        self._suffix = SET_ASIDE + datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f")
        # Those yet to be looked at, each with its instance or its model's digest.
        self._draws: dict[tuple[str, str], dict[int, str]] = {}
        self._models: dict[tuple[str, str], dict[int, str | None]] = {}
        self._loaded = loaded = {plugin.digest for plugin in plugins}
        for id, key, instance, version, was_drawn, model in writer.query(_STORED, SET_ASIDE):
            if loaded >= set(version.split("+")):
                self._models.setdefault((version, instance), {})[id] = model
                if was_drawn:
                    self._draws.setdefault((version, key), {})[id] = instance

    def check(self, entry: Entry) -> None:
        """Before the command runs this entry, or takes its stored runs."""
        assert not isinstance(entry.source, Recipe)
        draws = self._draws.pop((entry.version, entry.key), {})
        if entry.drawn:
            self._set_aside(draws, entry.source.id)
        self._check_models(self._models.pop((entry.version, entry.source.id), {}), entry.model)

    def check_named(self, model: ModelInfo) -> None:
        """Before any run: set aside a named model's runs if it now builds any differently."""
        stored: dict[int, set[str]] = {}
        for entry, built in self._writer.query(_BUILT, model.name, model.version):
            stored.setdefault(entry, set()).add(built)
        for entry in Results(self._writer.folder).entries() if stored else ():
            self._writer.lock.sign_if_due()
            is_loaded = not entry.version or self._loaded >= set(entry.version.split("+"))
            if entry.id not in stored or not is_loaded:
                continue
            with suppress(InputError):
                if stored[entry.id] != {remodelled(whole_or_part(entry.record), model).digest}:
                    with self._writer.transaction() as db:
                        db.execute(_SET_MODEL_ASIDE, (self._suffix, model.name, model.version))
                    return

    def check_the_rest(self) -> None:
        """Those that the command left alone would else be pooled with runs on the new models."""
        if not self._models and not self._draws:
            return
        for entry in Results(self._writer.folder).entries():
            self._writer.lock.sign_if_due()
            models = self._models.pop((entry.version, entry.instance), {})
            draws = self._draws.pop((entry.version, entry.key), {})
            with suppress(InputError):  # With a file gone that it reads, nothing can be told.
                if models and (built := build_anew(whole_or_part(entry.record))):
                    self._check_models(models, built.digest)
                if draws and (recipe := recipe_of(whole_or_part(entry.record))):
                    self._set_aside(draws, drawn(recipe).id)

    def _check_models(self, stored: Mapping[int, str | None], now: str | None) -> None:
        self._set_aside(stored, now)
        if unknown := [(now, id) for id, x in stored.items() if now and not x]:
            with self._writer.transaction() as db:  # Formats 1 and 2 kept no digest.
                db.executemany(_NOTE_MODEL, unknown)

    def _set_aside(self, stored: Mapping[int, str | None], now: str | None) -> None:
        changed = [(self._suffix, id, SET_ASIDE) for id, x in stored.items() if x and x != now]
        if not changed:
            return
        with self._writer.transaction() as db:
            db.executemany(_SET_ASIDE, changed)
        if not self._has_warned:
            self._has_warned = True
            say(
                "warning: a plugin's instances or models have changed since this study last ran: "
                "those asked for run anew, and the report keeps the earlier runs apart"
            )
