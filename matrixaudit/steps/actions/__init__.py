"""What `uses` does. To model an action, add it to the `MODELS` of a sibling module."""

from collections.abc import Callable

from matrixaudit.steps.actions import commands, composite, detectors, reporters, waits
from matrixaudit.steps.outcome import UNKNOWN_EFFECTS, Outcome, unread
from matrixaudit.steps.scope import StepScope
from matrixaudit.workflows import Step, local_path

_MODELS: dict[str, Callable[[StepScope], Outcome]] = {
    **commands.MODELS,
    **detectors.MODELS,
    **reporters.MODELS,
    **waits.MODELS,
}
_COMMAND_INPUTS = ("run", "command", "commands", "cmd", "script", "args", "arguments", "entrypoint")
_UNKNOWN = Outcome(UNKNOWN_EFFECTS)
_HARMLESS = Outcome(UNKNOWN_EFFECTS._replace(status=0))


def use(scope: StepScope) -> Outcome:
    step = scope.step
    if local_path(step.uses) is not None:
        return composite.use(scope)
    if model := _model(step):
        return model(scope)
    if step.action.startswith("actions/"):
        return _HARMLESS
    given = [step.inputs[name].text for name in _COMMAND_INPUTS if name in step.inputs]
    if given and not step.action.endswith("/matrixaudit"):
        return unread(f"what {step.action} runs is not known", step.location, "\n".join(given))
    return _UNKNOWN


def is_silent(step: Step) -> bool:
    """Whether the step is an action of which nothing is known that a survey could show."""
    if step.run or step.timeout or local_path(step.uses) is not None or _model(step):
        return False
    return step.inputs.keys().isdisjoint(_COMMAND_INPUTS)


def is_stranger(step: Step) -> bool:
    """Whether the step runs an action that may do anything to the environment."""
    is_known = step.action.startswith(("actions/", "./", "$/")) or _model(step)
    return step.action == "actions/github-script" or (bool(step.uses) and not is_known)


def _model(step: Step) -> Callable[[StepScope], Outcome] | None:
    """`*/name` takes in an action's forks and copies, and `owner/*` all of an owner's."""
    owner, name = step.action.partition("/")[0], step.action.rpartition("/")[2]
    return _MODELS.get(step.action) or _MODELS.get(f"*/{name}") or _MODELS.get(f"{owner}/*")
