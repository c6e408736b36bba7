"""`contexts`: the check names that a repository can report, and which of them are required."""

from pathlib import Path

from matrixaudit.audit.opening import Options, open_repository, within_limits
from matrixaudit.audit.results import Check, Context, Listing
from matrixaudit.gating import Gating, Producer
from matrixaudit.unknown import display


@within_limits()
def list_contexts(path: Path, options: Options) -> Listing:
    analysis, target = open_repository(path, options)
    gating = analysis.gating
    return Listing(
        target=target,
        contexts=contexts_of(gating),
        checks=tuple(_check(each, gating) for each in gating.producers.all if each.occasions),
        unresolved=tuple(analysis.unresolved),
    )


def contexts_of(gating: Gating) -> tuple[Context, ...]:
    contexts = []
    for (name, *_), status, sites in gating.requirements:
        nearest = gating.producers.nearest(name) if status == "missing" else None
        legs = (p for p in gating.producers.all if p.site in sites and p.name.could_be(name))
        producers = tuple(dict.fromkeys(_check(producer, gating) for producer in legs))
        contexts.append(
            Context(
                name=name, status=status, nearest=nearest and nearest.name.text, producers=producers
            )
        )
    return tuple(contexts)


def _check(producer: Producer, gating: Gating) -> Check:
    site = producer.site
    return Check(
        name=display(producer.name.text),
        workflow=site.workflow.file,
        job=site.job.id,
        events=tuple(sorted({occasion.event for occasion in producer.occasions})),
        required=gating.is_required(producer.name),
        location=site.job.location,
    )
