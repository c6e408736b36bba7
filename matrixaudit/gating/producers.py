"""Which jobs can carry which check names."""

import difflib
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from matrixaudit.simulation import Occasion, Site, Stage, Survey, occasions_of
from matrixaudit.simulation.sites import Address
from matrixaudit.unknown import HOLE, could_be, is_known, known_parts
from matrixaudit.workflows import CheckName

_ALIKE = 0.8


class Producer(NamedTuple):
    """One leg, under one name."""

    site: Site
    name: CheckName
    occasions: tuple[Occasion, ...]
    """Empty if its job never runs."""


class Producers:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        legs: dict[tuple[Site, Address, CheckName], dict[Occasion, None]] = {}
        for visit, occasions in survey.visits.items():
            if not survey.is_echo(visit):
                key = visit.site, visit.address, visit.name
                legs.setdefault(key, {}).update(dict.fromkeys(occasions))
        self.all = [Producer(site, name, tuple(when)) for (site, _, name), when in legs.items()]
        self.all += [each for site in survey.occasions for each in self._if_it_ran(site)]
        self._known: dict[str, list[Producer]] = {}
        for producer in self.all:
            for spelling in filter(is_known, producer.name.spellings):
                self._known.setdefault(spelling, []).append(producer)

    def of(self, name: str) -> list[Site]:
        """The jobs that are known to carry `name`."""
        return list(dict.fromkeys(producer.site for producer in self._known.get(name, ())))

    def possibly_of(self, name: str) -> list[Site]:
        """The jobs whose names cannot be read in full, and could be `name`."""
        return list(dict.fromkeys(each.site for each in self._unread if each.name.could_be(name)))

    def is_posted(self, name: str) -> bool:
        """Whether a step posts a status that is, as far as it can be read, called `name`."""
        return any(could_be(posted, name) for posted in self._posted if any(known_parts(posted)))

    @property
    def posts_under_any_name(self) -> bool:
        return any(posted and not any(known_parts(posted)) for posted in self._posted)

    def nearest(self, name: str) -> Producer | None:
        """The leg whose name a person who wrote `name` most likely meant."""
        named = sorted(
            (each for each in self.all if is_known(each.name.text)),
            key=lambda each: not any(occasion.counts for occasion in each.occasions),
        )
        related = [
            each for each in named if _words(name) & _handles(each) or _fits_template(each, name)
        ]
        by_text = {each.name.text.lower(): each for each in reversed(related or named)}
        close = difflib.get_close_matches(name.lower(), by_text, 1, 0 if related else _ALIKE)
        return by_text[close[0]] if close else None

    @cached_property
    def _unread(self) -> list[Producer]:
        return [
            each
            for each in self.all
            if not is_known(each.name.text)
            and any(o.counts or o.stage is Stage.MERGE_QUEUE for o in each.occasions)
        ]

    @cached_property
    def _posted(self) -> set[str]:
        steps = (step for visit in self._survey.visits for step in visit.steps)
        return {name for step in steps for name in step.statuses}

    def _if_it_ran(self, site: Site) -> Iterable[Producer]:
        survey = self._survey
        if site.inner or survey.occasions[site]:
            return ()
        occasions = occasions_of(site.workflow, survey.simulator.home.branch)[:1]
        legs = (leg for each in occasions for leg in survey.legs_regardless(site, each))
        return (Producer(site, leg.check_name, ()) for leg in legs)


def _words(name: str) -> set[str]:
    """A name whole, and without its callers, its matrix values or its event."""
    whole = name.lower().strip()
    parts = {whole, whole.rpartition(" / ")[2]}
    return parts | {re.sub(r"\s*\(.*", "", part) for part in parts}


def _handles(producer: Producer) -> set[str]:
    """All that a job goes by, and that someone might take for the name of its check."""
    site = producer.site
    names = [each.job.name.text for each in site.chain if each.job.name]
    names += [each.job.id for each in site.chain] + [producer.name.text, site.workflow.name]
    return {word for name in names for word in _words(name)}


def _fits_template(producer: Producer, name: str) -> bool:
    """Whether the job's `name` would give `name` for some other value of its expressions."""
    node = producer.site.job.name
    template = re.sub(r"\$\{\{.*?\}\}", HOLE, node.text[:1000]) if node else ""
    is_telling = any(part.strip(" -:/(),") for part in known_parts(template))
    return is_telling and could_be(template, name.rpartition(" / ")[2])
