"""All of `uwm.toml`, with its tables checked against each other."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from uwm.config.alert import Alert
from uwm.config.service import (
    CrawlSettings,
    DashboardSettings,
    Limits,
    LogSettings,
    StoreSettings,
    XmppSettings,
)
from uwm.config.source import RelationSettings, Source
from uwm.config.values import Table
from uwm.errors import InputError, suggest
from uwm.ontology import Relation, Rules, load_rules
from uwm.ontology.relations import BUILT_IN, SOURCES

# An absent table is validated as an empty one, so that its default paths are anchored too.
_UNWRITTEN: Any = Field(default={})


class SettingsFile(Table):
    """The file's tables, each checked by itself."""

    store: StoreSettings = _UNWRITTEN
    xmpp: XmppSettings = _UNWRITTEN
    dashboard: DashboardSettings = _UNWRITTEN
    crawl: CrawlSettings = _UNWRITTEN
    log: LogSettings = _UNWRITTEN
    limits: Limits = _UNWRITTEN
    relation: tuple[RelationSettings, ...] = ()
    source: tuple[Source, ...] = ()
    alert: tuple[Alert, ...] = ()


@dataclass(frozen=True)
class Settings:
    """What one UWM needs to run. Get it from `load_settings`."""

    folder: Path
    store: StoreSettings
    xmpp: XmppSettings
    dashboard: DashboardSettings
    crawl: CrawlSettings
    log: LogSettings
    limits: Limits
    relations: Mapping[str, Relation]
    """By name, the built-in ones included."""
    sources: tuple[Source, ...]
    alerts: tuple[Alert, ...] = ()
    file: Path | None = None
    """The settings file, or None if these were not read from one."""

    def source(self, name: str) -> Source:
        """Return the source of that name, or raise InputError."""
        for source in self.sources:
            if source.name == name:
                return source
        names = [source.name for source in self.sources]
        raise InputError(f"There is no source {name}. {suggest(name, names)}")

    def relation(self, name: str) -> Relation:
        """Return the relation of that name, in any letter case, or raise InputError."""
        if name.lower() not in self.relations:
            raise InputError(f"There is no relation {name}. {suggest(name, self.relations)}")
        return self.relations[name.lower()]

    def rules_for(self, source: Source) -> Rules:
        """Return the rules of the source's relation, overridden by the source's own."""
        rules = {rule.name: rule for rule in self.relation(source.relation).rules}
        for rule in load_rules(*source.rules) if source.rules else ():
            if rule.name not in rules or rules[rule.name].datatype != rule.datatype:
                raise InputError(
                    f"A source's rules can only override its relation's, and {source.relation} "
                    f"has no `{rule.datatype} {rule.name}`. Add that to the relation's rules."
                )
            rules[rule.name] = rule
        return tuple(rules.values())


def assemble(file: SettingsFile, folder: Path) -> Settings:
    """Load the relations' rules, and check what the tables say of each other."""
    _refuse_repeats("relation", (relation.name for relation in file.relation))
    _refuse_repeats("source", (source.name for source in file.source))
    _refuse_repeats("alert", (alert.name for alert in file.alert))
    if file.crawl.workers and not file.store.is_postgres:
        raise InputError("crawl.workers needs PostgreSQL. Set store.url, or turn workers off.")
    relations = {
        table.name: Relation.from_rules(
            table.name, load_rules(*table.rules), table.columns, table.ontology
        )
        for table in file.relation
    }
    settings = Settings(
        folder=folder,
        store=file.store,
        xmpp=file.xmpp,
        dashboard=file.dashboard,
        crawl=file.crawl,
        log=file.log,
        limits=file.limits,
        relations={**relations, **BUILT_IN},
        sources=file.source,
        alerts=file.alert,
    )
    for source in file.source:
        try:
            _check_source(source, settings)
        except InputError as error:
            raise InputError(f"source {source.name}: {error}") from None
    return settings


def _check_source(source: Source, settings: Settings) -> None:
    relation = settings.relation(source.relation)
    if relation is SOURCES:
        raise InputError("UWM itself fills the relation sources. Choose another relation.")
    names = [rule.name for rule in settings.rules_for(source)]
    for name in source.key:
        if name not in (*names, "link"):
            raise InputError(f"The key {name} has no rule. {suggest(name, names)}")


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} [[{kind}]] tables are named {name}. Rename one.")
