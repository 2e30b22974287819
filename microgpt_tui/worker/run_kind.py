"""The kinds of run that a dashboard holds, and what follows from each."""

from __future__ import annotations

import enum


class RunKind(enum.Enum):
    OWN = enum.auto()
    """The user opened, resumed or forked it."""
    RELOADED = enum.auto()
    """It repeats another run with a newly saved version of the model."""
    SUPERSEDED_OWN = enum.auto()
    """It was the user's own, and a reload has taken its place."""
    SUPERSEDED_RELOAD = enum.auto()
    """It was reloaded, and a later reload has taken its place."""
    TOUR = enum.auto()
    """A tour's script started it."""
    FOLLOWED = enum.auto()
    """Another process trains and saves it."""

    @property
    def after_reload(self) -> RunKind:
        """Return the kind that a run has once a reload has taken its place."""
        superseded = {RunKind.OWN: RunKind.SUPERSEDED_OWN, RunKind.RELOADED: RunKind.SUPERSEDED_RELOAD}
        return superseded.get(self, self)

    @property
    def is_saved_here(self) -> bool:
        return self not in (RunKind.TOUR, RunKind.FOLLOWED)

    @property
    def is_unsaved_if_quick(self) -> bool:
        """Tell whether such a run gets no file as long as it is quick to repeat."""
        return self in (RunKind.SUPERSEDED_OWN, RunKind.SUPERSEDED_RELOAD)

    @property
    def is_forgotten_if_quick(self) -> bool:
        """Tell whether such a run, if it has no file, makes way for later reloads. A model's first version stays."""
        return self is RunKind.SUPERSEDED_RELOAD

    @property
    def is_of_tour(self) -> bool:
        """Tell whether a tour speaks for the run: it is listed only at its stops, gets no advice, and stays."""
        return self is RunKind.TOUR
