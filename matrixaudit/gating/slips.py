"""The jobs that can go wrong while every required check that waits for them passes."""

from collections.abc import Mapping
from typing import NamedTuple

from matrixaudit.findings import Unresolved
from matrixaudit.gating.handovers import deprived
from matrixaudit.gating.reports import State, jobs_in, state_of
from matrixaudit.simulation import (
    HEAD_COMMIT,
    MERGE_QUEUE,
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
_RETRY_BUDGET = 8
"""For further jobs before gates that one search could not get through."""
_WITNESS_BUDGET = 24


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
    """Looks at pull requests or, with `in_queue`, at the merge queue."""

    def __init__(
        self, simulator: Simulator, carriers: Mapping[str, tuple[Site, ...]], *, in_queue: bool
    ) -> None:
        self.event = "merge_group" if in_queue else "pull_request"
        self._occasions = MERGE_QUEUE if in_queue else HEAD_COMMIT
        self.unresolved: dict[Unresolved, None] = {}
        self.waiting: dict[Site, dict[str, Site]] = {}
        """For each job upstream of a required check, the names that wait for it with their jobs."""
        self._simulator, self._carriers = simulator, carriers
        self._verdicts: dict[Fault, Slip | bool] = {}
        self._too_large: set[frozenset[Site]] = set()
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

    def merging(self, slip: Slip) -> Situation:
        """The slip's situation, or if need be one in which the other required checks pass too."""
        others = [name for name in self._carriers if name not in slip.names]

        def merges(scenario: Scenario) -> bool:
            states = (self._state(scenario, name) for name in others)
            return bool(self._passes(scenario)) and all(state == "passes" for state in states)

        simulator, faults = self._simulator, [slip.fault]
        if not others or simulator.always(merges, slip.situation, faults):
            return slip.situation
        for facts, is_merged in simulator.search(merges, faults=faults, budget=_WITNESS_BUDGET):
            found = simulator.confirm(merges, facts, self.event, faults) if is_merged else None
            if found and found.is_certain >= slip.is_certain:
                return found.situation
        return slip.situation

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
        gates = frozenset(self.waiting[fault.site].values())
        search = self._simulator.search(
            lambda scenario: (self._passes(scenario), scenario),
            faults=[fault],
            budget=_RETRY_BUDGET if gates in self._too_large else _SEARCH_BUDGET,
            pairs=True,
        )
        best: Confirmed | None = None
        is_suspect = False
        for facts, (passes, scenario) in search:
            if passes is None or (passes and scenario.excused.intersection(fault.site.chain)):
                self._note_unread(scenario)
                if passes is None and not scenario.unread_gates:
                    self._note_undecided(fault)
                return False
            is_suspect |= passes
            if passes and (best is None or not facts.has_guesses):
                best = self._simulator.confirm(self._passes, facts, self.event, [fault]) or best
            if best and best.is_certain:
                break
        if best:
            return self._slip(fault, best)
        self._too_large.update([gates] * search.gave_up)
        if search.gave_up or is_suspect:
            self._note_undecided(fault)
            return False
        return True

    def _slip(self, fault: Fault, confirmed: Confirmed) -> Slip:
        waiting = self.waiting[fault.site]
        gates = tuple(dict.fromkeys(waiting.values()))

        def skips_gate(scenario: Scenario) -> bool:
            return not any(job.runs for job in jobs_in(scenario, self._occasions, gates[0]))

        is_skipped = self._simulator.always(skips_gate, confirmed.situation, [fault])
        return Slip(fault, gates, tuple(waiting), *confirmed, is_skipped)

    def _passes(self, scenario: Scenario) -> bool | None:
        """Whether the faulty job runs and all that waits for it passes; None if unknown."""
        site = scenario.faults[0].site
        if not any(any(run.legs_at(site)) for run in scenario.runs(site.workflow, self._occasions)):
            return False
        is_sure = True
        for name in self.waiting[site]:
            state = self._state(scenario, name)
            if state in ("fails", "missing"):
                return False
            is_sure &= state == "passes"
        if not is_sure or scenario.unread_gates:
            return None
        followers = deprived(site, self.waiting[site].values())
        jobs = (job for each in followers for job in jobs_in(scenario, self._occasions, each))
        return None if any(job.runs for job in jobs) else True

    def _state(self, scenario: Scenario, name: str) -> State:
        return state_of(scenario, self._occasions, self._carriers[name], name)

    def _note_undecided(self, fault: Fault) -> None:
        for gate in self.waiting[fault.site].values():
            reason = f"cannot tell whether '{gate.job.id}' catches every failure"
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
