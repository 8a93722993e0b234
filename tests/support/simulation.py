"""Watches a simulated site through real crawls, and checks what a subscriber is told of it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support.simulated_site import SimulatedSite
from tests.support.site import Site
from tests.support.watching import Watcher
from uwm.agents.updates import Updates
from uwm.store.answers import Answers

RULES = 'title title\nlink link\nimage image\ntext text\nmoney price\nquantity beds = "bed"'
# With `first_seen`, a record that loses its history is a change too.
QUERY = """(kappa (?t ?p ?b ?l ?i ?f)
    (flats :title ?t :price ?p :beds ?b :link ?l :image ?i :first_seen ?f))"""
RETIRE_AFTER = 2
# A shuffled list leaves out a third of its records by chance, so an absence proves less.
RETIRE_AFTER_IF_SHUFFLED = 16


class Told(NamedTuple):
    title: str
    price: float | None
    beds: float | None
    link: str | None
    image: str | None
    first_seen: object

    def __str__(self):
        return f"{self.title} at {self.price}, {self.link}, {self.image}"

    @property
    def id(self):
        """The number in its picture's name, which nothing in UWM takes for an id."""
        return int(found[1]) if (found := re.search(r"/(\d+)-\d+\.jpg", self.image or "")) else None


class Fault(NamedTuple):
    kind: str
    """`false` or `missed`."""
    crawl: int
    is_early: bool
    """Whether it came with the first two crawls of a habit."""
    what: str


@dataclass
class Score:
    visits: int = 0
    changes: int = 0
    """The true changes that the subscriber was told."""
    faults: list[Fault] = field(default_factory=list)
    events: Counter = field(default_factory=Counter)


async def simulate(folder, seed, crawls, store_url=None, **site_options):
    """Crawl one simulated site again and again, and return the subscriber's Score."""
    with Site() as server:
        site = SimulatedSite(server, seed, **site_options)
        options = {"rules_text": RULES, "retire_after": RETIRE_AFTER}
        with Watcher(folder, site.url, store_url, **options) as watcher:
            answers = Answers(watcher.store, watcher.settings.limits)
            updates, query = Updates(watcher.store, answers), answers.check(QUERY)
            revision, judge = updates.first(query, None).revision, _Judge(site)
            for _ in range(crawls):
                entry = await watcher.crawl()
                update = updates.between(query, revision, watcher.store.revision())
                judge.after_crawl(entry, update.added, update.removed)
                revision = update.revision
                site.step()
    return judge.score


class _Judge:
    def __init__(self, site):
        self.score = Score()
        self._site = site
        self._told = set()
        self._crawl = self._sightings = 0
        self._shuffled_at = None
        self._crawls_since_gone = Counter()
        self._missed = set()
        self._ever_served = set()
        self._context = ""

    def after_crawl(self, entry, added, removed):
        site = self._site
        self._crawl += 1
        if any(event.startswith("start") for event in site.events):
            self._sightings = 0
        self._sightings += bool(site.served)
        if site.is_shuffled:
            self._shuffled_at = self._crawl
        crawl = f"{entry.state} {entry.reason}"
        self._context = f"{site.links}; {sorted(site.habits)}; after {site.events}; {crawl}"
        self._ever_served |= site.served
        self.score.visits += len(site.served)
        self.score.events.update(site.events)
        self._check_update({Told(*row) for row in added}, {Told(*row) for row in removed})
        self._check_nothing_is_missed()

    def _check_update(self, added, removed):
        before = {told.id: told for told in removed}
        self._told -= removed
        for new in added:
            old = before.pop(new.id, None)
            if not self._is_true(new):
                self._fault("false", f"{new} is untrue")
            elif any(told.id == new.id for told in self._told):
                self._fault("false", f"{new} is there twice")
            elif old and old.first_seen != new.first_seen:
                self._fault("false", f"{new} has lost its history")
            elif old and self._is_true(old):
                self._fault("false", f"nothing changed from {old} to {new}")
            else:
                self.score.changes += 1
            self._told.add(new)
        for old in before.values():
            is_left = any(told.id == old.id for told in self._told)
            if old.id in self._site.flats and not is_left:
                self._fault("false", f"{old} is not gone")
            else:
                self.score.changes += 1

    def _check_nothing_is_missed(self):
        site, missed = self._site, set()
        if site.outage:
            return
        known = {told.id for told in self._told if self._is_true(told)}
        due = site.served if site.is_shuffled else site.flats
        missed |= {f"{site.flats[each]} is not known" for each in due if each not in known}
        was_shuffled = self._shuffled_at and self._crawl - self._shuffled_at < 10
        delay = RETIRE_AFTER_IF_SHUFFLED if was_shuffled else RETIRE_AFTER
        for gone in {told.id for told in self._told} - site.flats.keys():
            self._crawls_since_gone[gone] += 1
            if self._crawls_since_gone[gone] >= delay:
                missed.add(f"flat {gone} is gone")
        for what in sorted(missed - self._missed):
            self._fault("missed", what)
        self._missed |= missed

    def _is_true(self, told):
        flat = self._site.flats.get(told.id)
        if flat is None or (told.price, told.beds) != (flat.price, flat.beds):
            return False
        path = self._site.path(flat)
        has_link = path in (told.link or "") if path else told.link is None
        # An advert's link is the only one known of a flat that no crawl has met in the list.
        has_link |= flat.id not in self._ever_served and "/click?" in (told.link or "")
        return (
            has_link and flat.title in (told.title or "") and f"-{flat.picture}.jpg" in told.image
        )

    def _fault(self, kind, what):
        is_early = self._sightings <= 2
        self.score.faults.append(Fault(kind, self._crawl, is_early, f"{what} ({self._context})"))
