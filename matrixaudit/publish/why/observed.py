"""What GitHub holds for a pull request's head commit."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from matrixaudit.github import AccessError, Repository
from matrixaudit.github.replies import CheckRun, PullRequest, Run
from matrixaudit.protection import ACTIONS_APP_ID, RequiredContext
from matrixaudit.protection.model import OTHER_APP_ID
from matrixaudit.rules.lost_contexts import LATER_EVENTS
from matrixaudit.workflows import PULL_REQUEST_EVENTS, Workflow

State = Literal["fails", "pending", "passes", "missing"]

_WORST_FIRST: tuple[State, ...] = ("fails", "pending", "passes", "missing")
_COUNTING_EVENTS = ("push", *PULL_REQUEST_EVENTS, *LATER_EVENTS)
_MAX_RUNS = 1000
"""All that GitHub gives for one query."""
_STATUS_STATES: dict[str, State] = {"success": "passes", "pending": "pending"}
_UNFINISHED_RUNS = {
    "action_required": "the run waits for a maintainer's approval",
    "startup_failure": "the run failed to start",
    "cancelled": "the run was cancelled before it got there",
}


class Sighting(NamedTuple):
    state: State
    cause: str = ""
    url: str | None = None


class Observed:
    """Raises `GitHubError`: what cannot be read must not pass for a check that is missing."""

    def __init__(self, repository: Repository, pull: PullRequest) -> None:
        self._pull = pull
        self._statuses = {each.context: each for each in repository.statuses(pull.head.sha)}
        self._workflow_states: dict[str, str] = {}
        self.notices: list[str] = []
        """Why the workflow runs were not read. They only explain, so the rest stands without."""
        runs: list[Run] = []
        try:
            runs = repository.runs(head_sha=pull.head.sha, limit=_MAX_RUNS)
            self._workflow_states = {each.path: each.state for each in repository.workflows()}
        except AccessError as error:
            self.notices.append(
                f"{error}; a check may be yet to start, or from a run that does not count"
            )
        # Only a workflow's latest run on each event counts, and they come newest first.
        latest = {(run.path, run.event): run for run in reversed(runs)}
        self._runs = [run for run in latest.values() if run.event in _COUNTING_EVENTS]
        replaced = {run.check_suite_id for run in runs if run not in latest.values()} - {None}
        self._run_of_suite = {run.check_suite_id: run for run in runs if run.check_suite_id}
        checks = repository.check_runs(pull.head.sha)
        self._checks = [check for check in checks if check.suite_id not in replaced]

    @property
    def failed_checks(self) -> list[str]:
        return [check.name for check in self._checks if _of_check(check).state == "fails"]

    def sighting(self, context: RequiredContext) -> Sighting:
        """Every check and status that has the name must pass."""
        sightings = [*self._sightings(context), Sighting("missing")]
        return min(sightings, key=lambda sighting: _WORST_FIRST.index(sighting.state))

    def hindrance(self, workflow: Workflow) -> Sighting | None:
        """Something outside the workflow's text that keeps its checks away."""
        runs = [run for run in self._runs if run.path == workflow.file]
        for run in runs:
            if cause := _UNFINISHED_RUNS.get(run.conclusion or run.status or ""):
                return Sighting("missing", cause, run.html_url)
            if run.status != "completed":
                return Sighting("pending", "the run has not got there yet", run.html_url)
        if self._pull.mergeable is False and not any(r.event == "pull_request" for r in runs):
            return Sighting("missing", "a merge conflict keeps `pull_request` from starting it")
        state = self._workflow_states.get(workflow.file, "")
        if not runs and state.startswith("disabled"):
            return Sighting("missing", f"GitHub has {workflow.file} as {state}")
        return None

    def has_run(self, workflow: Workflow) -> bool:
        return any(run.path == workflow.file for run in self._runs)

    def _sightings(self, context: RequiredContext) -> Iterator[Sighting]:
        for check in (check for check in self._checks if check.name == context.name):
            objection = self._objection(check, context)
            yield Sighting("missing", objection, check.html_url) if objection else _of_check(check)
        if status := self._statuses.get(context.name):
            state = _STATUS_STATES.get(status.state, "fails")
            cause = f"its status is {status.state}" * (state != "passes")
            yield Sighting(state, cause, status.target_url)

    def _objection(self, check: CheckRun, context: RequiredContext) -> str:
        """Why a check that has the required name does not count."""
        run = self._run_of_suite.get(check.suite_id or 0)
        if run and run.event not in _COUNTING_EVENTS:
            return f"a check from a {run.event} run does not count"
        if check.app is None or context.app_id is None:
            return ""
        # Actions has another id on each Enterprise Server.
        is_actions = check.app.slug == "github-actions"
        ids = (check.app.id, ACTIONS_APP_ID if is_actions else OTHER_APP_ID)
        wanted = "another app" if context.app_id == OTHER_APP_ID else f"app {context.app_id}"
        objection = f"{check.app.slug or check.app.id} reported it, but {wanted} is required to"
        return "" if context.app_id in ids else objection


def _of_check(check: CheckRun) -> Sighting:
    if check.status != "completed":
        return Sighting("pending", f"it is {check.status.replace('_', ' ')}", check.html_url)
    if check.conclusion in ("success", "skipped", "neutral"):
        return Sighting("passes", url=check.html_url)
    return Sighting("fails", f"it ended as {check.conclusion}", check.html_url)
