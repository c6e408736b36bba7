"""The jobs that can go wrong while every required check that waits for them passes."""

from collections.abc import Mapping
from typing import NamedTuple

from matrixaudit.findings import Unresolved
from matrixaudit.gating.reports import jobs_in, state_of
from matrixaudit.simulation import (
    HEAD_COMMIT,
    Confirmed,
    Fault,
    Mode,
    Scenario,
    Simulator,
    Site,
    Situation,
)

_PROOF_BUDGET = 32
_SEARCH_BUDGET = 120


class Slip(NamedTuple):
    fault: Fault
    gates: tuple[Site, ...]
    """The required jobs that wait for it."""
    names: tuple[str, ...]
    situation: Situation
    is_certain: bool
    is_skipped: bool
    """Whether the first of the gates passes by being skipped."""


class SlipFinder:
    def __init__(self, simulator: Simulator, carriers: Mapping[str, tuple[Site, ...]]) -> None:
        self.unresolved: dict[Unresolved, None] = {}
        self.waiting: dict[Site, dict[str, Site]] = {}
        """For each job upstream of a required check, the names that wait for it with their jobs."""
        self._simulator, self._carriers = simulator, carriers
        self._verdicts: dict[Fault, Slip | bool] = {}
        self._proofs: dict[tuple[object, ...], bool] = {}
        for name, sites in carriers.items():
            for site in sites:
                for leaf in site.upstream:
                    self.waiting.setdefault(leaf, {})[name] = site

    def slip(self, fault: Fault) -> Slip | None:
        verdict = self._verdict(fault)
        return None if isinstance(verdict, bool) else verdict

    def is_caught(self, fault: Fault) -> bool:
        """Whether the fault surely keeps some required check from passing."""
        return fault.site in self.waiting and self._verdict(fault) is True

    def _verdict(self, fault: Fault) -> Slip | bool:
        """True if it is always caught; False if it is excused or that cannot be told."""
        if fault not in self._verdicts and self._simulator.fuel.is_spent:
            self._note_undecided(fault)
            self._verdicts[fault] = False
        elif fault not in self._verdicts:
            self._verdicts[fault] = self._is_proved_caught(fault) or self._search(fault)
        return self._verdicts[fault]

    def _is_proved_caught(self, fault: Fault) -> bool:
        gates = set(self.waiting[fault.site].values())
        key = _position(fault.site, gates), fault.result, bool(fault.check), *gates
        if key not in self._proofs:
            search = self._simulator.search(
                lambda scenario: self._passes(scenario) is not False,
                faults=[fault],
                mode=Mode.VAGUE,
                budget=_PROOF_BUDGET,
                pairs=True,
            )
            self._proofs[key] = search.first() is None and not search.gave_up
        return self._proofs[key]

    def _search(self, fault: Fault) -> Slip | bool:
        waiting = self.waiting[fault.site]
        search = self._simulator.search(
            lambda scenario: (self._passes(scenario), scenario),
            faults=[fault],
            budget=_SEARCH_BUDGET,
            pairs=True,
        )
        best: Confirmed | None = None
        for facts, (passes, scenario) in search:
            if passes is None or (passes and scenario.excused.intersection(fault.site.chain)):
                self._note_unread(scenario)
                return False
            if passes and (best is None or not facts.has_guesses):
                best = self._simulator.confirm(self._passes, facts, faults=[fault]) or best
            if best and best.is_certain:
                break
        if best:
            gates = tuple(dict.fromkeys(waiting.values()))
            is_skipped = self._simulator.always(
                lambda scenario: (
                    not any(job.runs for job in jobs_in(scenario, HEAD_COMMIT, gates[0]))
                ),
                best.situation,
                [fault],
            )
            return Slip(fault, gates, tuple(waiting), *best, is_skipped)
        if search.gave_up:
            self._note_undecided(fault)
        return not search.gave_up

    def _passes(self, scenario: Scenario) -> bool | None:
        """Whether the faulty job runs and all that waits for it passes; None if unknown."""
        site = scenario.faults[0].site
        if not any(any(run.legs_at(site)) for run in scenario.runs(site.workflow, HEAD_COMMIT)):
            return False
        is_sure = True
        for name in self.waiting[site]:
            state = state_of(scenario, HEAD_COMMIT, self._carriers[name], name)
            if state in ("fails", "missing"):
                return False
            is_sure &= state == "passes"
        return (is_sure and not scenario.unread_gates) or None

    def _note_undecided(self, fault: Fault) -> None:
        for gate in self.waiting[fault.site].values():
            reason = f"too many scenarios to tell whether '{gate.job.id}' catches every failure"
            self.unresolved[Unresolved.at(gate.job.location, reason)] = None

    def _note_unread(self, scenario: Scenario) -> None:
        for gate, location in scenario.unread_gates.items():
            reason = f"cannot tell whether '{gate.job.id}' fails when a job that it needs does"
            self.unresolved[Unresolved.at(location, reason)] = None


def _position(site: Site, gates: set[Site]) -> object:
    """The same for jobs whose failures the gates cannot tell apart: one proof serves them all."""
    if site.job.continue_on_error:
        return site
    if site.caller and not site.dependents:
        return _position(site.caller, gates), "called"
    is_anonymous = all(each in gates and not each.may_name(site) for each in site.dependents)
    return frozenset(site.dependents) if is_anonymous else site
