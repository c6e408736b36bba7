"""A workflow run, its jobs and their legs. Each fact is worked out when it is first asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from matrixaudit.documents import Node
from matrixaudit.expressions import (
    ExpressionError,
    Test,
    Value,
    holds,
    property_of,
)
from matrixaudit.simulation import contexts
from matrixaudit.simulation.occasions import HEAD_BRANCH, Occasion, Ref
from matrixaudit.simulation.outputs import Outputs
from matrixaudit.simulation.payloads import ACTIVITY, FORK, HAS_CHANGES
from matrixaudit.simulation.scenario import Mode, Scenario
from matrixaudit.simulation.sites import Address, Site
from matrixaudit.simulation.surroundings import LegSurroundings
from matrixaudit.steps import Machine, Sequence, Verdict, is_tolerated, machine_of, pick, verdict_of
from matrixaudit.unknown import Origin, Unknown, hole
from matrixaudit.workflows import (
    ONLY_LEG,
    UNKNOWN_NAME,
    CheckName,
    EmptyMatrixError,
    Leg,
    MatrixError,
    Workflow,
    expand,
    leg_name,
    skipped_name,
    text_of,
    value_of,
)

Lookup = Callable[[str | Outputs], Any]
"""All that depends on the occasion: an entry of its payload, or the values of an output."""

_GONE_WRONG = ("failure", "cancelled", "abandoned")


class Run:
    """The jobs of a triggered workflow, or those of a workflow that one leg calls."""

    def __init__(
        self,
        scenario: Scenario,
        workflow: Workflow,
        occasion: Occasion,
        lookup: Lookup,
        caller: "LegRun | None" = None,
    ) -> None:
        self.scenario = scenario
        self.workflow = workflow
        self.occasion = occasion
        self.lookup = lookup
        self.caller = caller
        self.decide = scenario.facts.decide
        self._jobs: dict[Site, JobRun] = {}

    @cached_property
    def obstacle(self) -> Node | None:
        """The part of the trigger that keeps the workflow from starting."""
        occasion, facts = self.occasion, self.scenario.facts
        trigger = self.workflow.triggers[occasion.event]
        branch = {Ref.PROTECTED: self.scenario.simulator.home.branch, Ref.HEAD: HEAD_BRANCH}
        has_changes = self.lookup(HAS_CHANGES)
        if (
            has_changes
            and occasion.ref in branch
            and not trigger.admits_branch(branch[occasion.ref])
        ):
            limit = trigger.branches or trigger.tags
            return limit.node if limit else trigger.node
        if occasion.ref is Ref.HEAD and self.decide(FORK, "==", "true"):
            return trigger.node
        if trigger.activities and not set(occasion.activities) <= set(trigger.activities):
            activity = Unknown(ACTIVITY, Origin.OCCASION, occasion.activities)
            if not any(self.decide(activity, "==", each) for each in trigger.activities):
                return trigger.node.get("types") or trigger.node
        paths = trigger.paths if occasion.ref is not Ref.TAG else None
        if paths and not any(facts.file_in(file, paths.admitted) for file in facts.premises.files):
            return paths.node
        return None

    def job(self, site: Site) -> "JobRun":
        if site not in self._jobs:
            self.scenario.simulator.fuel.spend()
            self._jobs[site] = JobRun(self, site)
        return self._jobs[site]

    def jobs_at(self, site: Site) -> Iterator["JobRun"]:
        """The job at `site` below each leg of its callers that runs."""
        if site.caller is None:
            return iter([self.job(site)])
        return (leg.call.job(site) for leg in self.legs_at(site.caller))

    def legs_at(self, site: Site) -> Iterator["LegRun"]:
        """The legs that run."""
        return (leg for job in self.jobs_at(site) if job.runs for leg in job.legs)

    def leg_at(self, site: Site, address: Address) -> "LegRun":
        """One leg, whether or not it runs."""
        run = self.leg_at(site.caller, address[:-1]).call if site.caller else self
        return run.job(site).leg(address[-1])

    def nested(self, name: CheckName) -> CheckName:
        return self.caller.name.nested(name) if self.caller else name


class JobRun:
    """Also the scope of the job's `if` and its matrix."""

    def __init__(self, run: Run, site: Site) -> None:
        self.run = run
        self.site = site
        self.decide = run.decide
        self._legs: dict[Leg, LegRun] = {}

    def context(self, name: str) -> Value:
        return contexts.of_job(self, name)

    def status(self, function: str) -> bool:
        scenario = self.run.scenario
        if scenario.mode is Mode.OPEN:
            return self.decide(Unknown(f"{self.site.name}.{function}", Origin.FAULT), "==", "true")
        if function == "success":
            return self.blocker is None
        if scenario.mode in (Mode.COARSE, Mode.SWEEP):
            return False
        fallible = (s for s in self.site.ancestors if s.can_fail_unaided or s in scenario.faulty)
        return function == "failure" and any(self.run.job(s).result == "failure" for s in fallible)

    @cached_property
    def blocker(self) -> "JobRun | None":
        """The first job, among all that it needs directly or not, that did not succeed."""
        needs, scenario = self.site.needs, self.run.scenario
        if self._is_taken_to_run:
            return None
        for site in sorted(needs, key=scenario.touches, reverse=True) if scenario.faults else needs:
            need = self.run.job(site)
            if found := need.blocker or (need if need.result != "success" else None):
                return found
        return None

    @cached_property
    def is_selected(self) -> bool:
        """Whether its own `if` holds."""
        condition = self.site.job.condition
        try:
            return condition is None or holds(condition.expression, self)
        except ExpressionError:
            return True

    @cached_property
    def runs(self) -> bool:
        if self._is_taken_to_run:
            return True
        # A fault settles it at once. Otherwise its own `if` is the cheaper thing to ask first.
        if self.run.scenario.faults and self.site.heeds_needs and self.blocker:
            return False
        return self.is_selected and not (self.site.heeds_needs and self.blocker)

    @property
    def _is_taken_to_run(self) -> bool:
        return self.run.scenario.mode is Mode.VAGUE and self.site in self.run.scenario.faulty

    @cached_property
    def legs(self) -> list["LegRun"]:
        """Empty if the matrix is, which fails the job."""
        legs = self.site.static_legs or self._computed_legs()
        self.run.scenario.simulator.fuel.spend(len(legs) // 4)
        return list(map(self.leg, legs))

    def leg(self, leg: Leg) -> "LegRun":
        if leg not in self._legs:
            self._legs[leg] = LegRun(self, leg)
        return self._legs[leg]

    def has_leg(self, leg: Leg) -> bool:
        is_static = self.site.static_legs is not None
        return is_static or any(each.leg.values == leg.values for each in self.legs)

    def _computed_legs(self) -> tuple[Leg, ...]:
        node = self.site.job.matrix
        matrix = value_of(node, self)
        if node and node.key and node.key.text == "strategy" and isinstance(matrix, Mapping):
            matrix = property_of(matrix, "matrix")
        try:
            return (ONLY_LEG,) if matrix is None else self.run.scenario.simulator.expand(matrix)
        except EmptyMatrixError:
            return ()
        except MatrixError:  # more likely a gap in our reading than in the workflow
            return expand(hole(Unknown(f"{self.site.name}.matrix"))).legs

    @cached_property
    def result(self) -> str:
        """As `needs` shows it."""
        scenario = self.run.scenario
        if not self.runs:
            return "skipped"
        is_fallible = self.site.can_fail_unaided or self.site in scenario.faulty
        if not is_fallible or scenario.mode not in (Mode.EXACT, Mode.VAGUE):
            return "success"
        results = (leg.result for leg in self.legs)
        return next((r for r in results if r != "success"), "success" if self.legs else "failure")

    @property
    def names(self) -> list[CheckName]:
        """What it reports, without working out whether it runs if that changes nothing."""
        if self.site.has_fixed_name or not self.runs or not self.legs:
            return [self.run.nested(skipped_name(self.site.job))]
        return [leg.check_name for leg in self.legs]

    def output(self, name: str) -> Value:
        job, scenario = self.site.job, self.run.scenario
        unknown = hole(Unknown(f"{self.site.name}.{name}"))
        if job.uses and self.site.callee is None:
            return unknown if self.runs else None
        if not job.uses and name not in job.outputs:
            return None
        if scenario.mode is Mode.OPEN:
            return unknown
        if not self.runs or (self.site in scenario.faulty and not job.uses):
            return None
        return self.legs[0].output(name) if len(self.legs) == 1 else unknown


class LegRun:
    """Also the scope of the settings of the leg."""

    def __init__(self, job: JobRun, leg: Leg) -> None:
        self.job = job
        self.leg = leg
        self.site = job.site
        self._scenario = job.run.scenario

    def context(self, name: str) -> Value:
        return contexts.of_leg(self, name)

    def status(self, function: str) -> bool:
        return self.job.status(function)

    def decide(self, subject: Unknown, test: Test, operand: str) -> bool:
        return self.job.decide(subject, test, operand)

    @property
    def address(self) -> Address:
        caller = self.job.run.caller
        return (*caller.address, self.leg) if caller else (self.leg,)

    @cached_property
    def name(self) -> CheckName:
        return self.job.run.nested(leg_name(self.site.job, self.leg, self))

    @property
    def check_name(self) -> CheckName:
        """Its name, followed by that of an unknown job if it calls a workflow."""
        return self.name.nested(UNKNOWN_NAME) if self.site.job.uses else self.name

    @cached_property
    def machine(self) -> Machine:
        return machine_of(self.site.job, self)

    @cached_property
    def steps(self) -> Sequence:
        job, reader = self.site.job, self._scenario.simulator.reader
        steps = Sequence(job.steps, job.env, LegSurroundings(self), reader, self.site.name)
        steps.deciding = self.site.gate.deciding
        return steps

    @cached_property
    def call(self) -> Run:
        run = self.job.run
        return Run(run.scenario, run.workflow, run.occasion, run.lookup, self)

    @property
    def is_tolerated(self) -> bool:
        return is_tolerated(self.site.job.continue_on_error, self)

    @cached_property
    def conclusion(self) -> str:
        """As its check shows it: `unknown` for a gate that cannot be read."""
        site, scenario = self.site, self._scenario
        for fault in scenario.faults:
            if fault.site is site and fault.check in ("", fault.check and self.name.text):
                return fault.result
        if site.inner:
            return self._conclusion_of_call()
        verdict = (
            Verdict("unknown") if site.is_handed_results and site.job.uses else self._verdict()
        )
        if verdict.conclusion == "unknown":
            scenario.unread_gates[site] = (verdict.step or site.job).location
        scenario.excused.update(need for need in site.needs if need.job.id in verdict.excused)
        return verdict.conclusion

    def _verdict(self) -> Verdict:
        return (
            verdict_of(self.steps, self.site.gate)
            if self.site.gate.deciding
            else Verdict("success")
        )

    def _conclusion_of_call(self) -> str:
        faulty = [site for site in self.site.inner if site in self._scenario.faulty]
        fallible = (site for site in self.site.inner if site.can_fail_unaided)
        for sites in (faulty, fallible):
            for site in sites:
                if (result := self.call.job(site).result) in _GONE_WRONG:
                    return "failure" if result == "abandoned" else result
        return "success"

    @property
    def result(self) -> str:
        conclusion = self.conclusion
        if conclusion == "unknown":
            fact = Unknown(f"{self.site.name}.result", Origin.VERDICT, ("success", "failure"))
            conclusion = pick(fact, self)
        return "success" if conclusion == "failure" and self.is_tolerated else conclusion

    def output(self, name: str) -> Value:
        if self.site.callee is None:
            return text_of(self.site.job.outputs[name], self.steps.scope(len(self.site.job.steps)))
        declared = self.site.callee.node.get("on", "workflow_call", "outputs")
        outputs = {key.lower(): node for key, node in declared.mapping.items()} if declared else {}
        return (
            text_of(outputs[name].get("value"), contexts.CallScope(self))
            if name in outputs
            else None
        )
