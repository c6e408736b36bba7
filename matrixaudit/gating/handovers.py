"""A job that runs after a failure, but cannot succeed without what the failed job makes."""

import re
from collections.abc import Iterable, Iterator

from matrixaudit.simulation import Site
from matrixaudit.unknown import HOLE, could_be
from matrixaudit.workflows import Step, scalars_in


def deprived(failed: Site, gates: Iterable[Site]) -> Iterator[Site]:
    """The jobs on the way from `failed` to `gates` that would fail too, if they ran."""
    on_the_way = {site for gate in gates for site in (gate, *gate.upstream)}
    after = [site for site in on_the_way if failed in site.upstream]
    # What is uploaded before the job's last command may be there although the job failed.
    last = max((i for i, step in enumerate(failed.job.steps) if step.run), default=0)
    skipped = (site for site in after if site.heeds_needs and site.caller is failed.caller)
    uploads = [*failed.job.steps[last:], *(step for site in skipped for step in site.job.steps)]
    lost = [_artifact(step) for step in uploads if _is_lost_upload(step)]
    for site in after:
        wanted = [_artifact(step) for step in site.job.steps if _is_vital_download(step)]
        lacks_artifact = any(could_be(a, b) or could_be(b, a) for a in wanted for b in lost)
        if not site.job.continue_on_error and (lacks_artifact or _parses_output(site, failed)):
            yield site


def _is_lost_upload(step: Step) -> bool:
    survives = step.condition is not None and step.condition.status_functions - {"success"}
    return step.action == "actions/upload-artifact" and not survives


def _is_vital_download(step: Step) -> bool:
    """Without a `name` it takes whatever there is, and nothing is no error."""
    is_optional = step.condition or step.continue_on_error or "name" not in step.inputs
    return step.action == "actions/download-artifact" and not is_optional


def _artifact(step: Step) -> str:
    name = step.inputs["name"].text if "name" in step.inputs else "artifact"
    return re.sub(r"\$\{\{.*?\}\}", HOLE, name[:1000])


def _parses_output(site: Site, failed: Site) -> bool:
    """`fromJSON` of an output that was never set is an error."""
    producers = "|".join(re.escape(each.job.id) for each in failed.chain)
    parsing = re.compile(rf"fromJSON\( *needs\.(?:{producers})\.outputs\.[\w-]+ *\)", re.I)
    jobs = [each.job for each in site.chain]
    nodes = [node for job in jobs for node in (job.matrix, job.condition and job.condition.node)]
    return any(parsing.search(each.text) for node in nodes if node for each in scalars_in(node))
