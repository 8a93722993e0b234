"""All of `uwm.toml`, with its tables checked against each other."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from uwm.config.alert import Alert
from uwm.config.rule_sets import RuleSet, read_rule_sets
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
from uwm.ontology import Relation, Rules, with_examples
from uwm.ontology.relations import BUILT_IN, SOURCES

# An absent table is validated as an empty one, so that its default paths are anchored too.
_UNWRITTEN: Any = Field(default={})


class FileStamp(NamedTuple):
    """What changes when a file is written or replaced."""

    modified: float
    size: int
    inode: int

    @classmethod
    def of(cls, path: Path) -> "FileStamp | None":
        try:
            status = path.stat()
        except OSError:
            return None
        return cls(status.st_mtime, status.st_size, status.st_ino)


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
    source_rules: Mapping[tuple[RuleSet, ...], Rules] = field(default_factory=dict, repr=False)
    """The sources' own rules as they were read, so that a later bad edit reaches no crawl."""
    stamps: Mapping[Path, FileStamp | None] = field(default_factory=dict, repr=False, compare=False)
    """The files whose edit changes these settings, the settings file first. None is no file."""
    without_stored: "Settings | None" = field(default=None, repr=False, compare=False)
    """These settings before what lives in the store was added, if it has been."""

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

    def alert(self, name: str) -> Alert:
        """Return the alert of that name, or raise InputError."""
        for alert in self.alerts:
            if alert.name == name:
                return alert
        names = [alert.name for alert in self.alerts]
        raise InputError(f"There is no alert {name}. {suggest(name, names)}")

    def rules_for(self, source: Source) -> Rules:
        """Return the rules of the source's relation, overridden by the source's own."""
        rules = {rule.name: rule for rule in self.relation(source.relation).rules}
        for rule in self._own_rules(source):
            known = rules.get(rule.name)
            if known and known.datatype.stored == rule.datatype.stored:
                rules[rule.name] = replace(rule, extra=known.extra)
            elif not rule.extra:
                raise InputError(
                    f"A source's rules can only override its relation's, and {source.relation} "
                    f"has no `{rule.datatype} {rule.name}`. Add that to the relation's rules."
                )
        return with_examples(tuple(rules.values()), source.examples)

    def _own_rules(self, source: Source) -> Rules:
        if not source.rules:
            return ()
        return self.source_rules.get(source.rules) or read_rule_sets(source.rules)


def assemble(file: SettingsFile, folder: Path) -> Settings:
    """Load the relations' rules, and check what the tables say of each other."""
    _refuse_repeats("relation", (relation.name for relation in file.relation))
    _refuse_repeats("source", (source.name for source in file.source))
    _refuse_repeats("alert", (alert.name for alert in file.alert))
    if file.crawl.workers and not file.store.is_postgres:
        raise InputError("crawl.workers needs PostgreSQL. Set store.url, or turn workers off.")
    relations = {table.name: make_relation(table, file.source) for table in file.relation}
    settings = Settings(
        folder=folder,
        store=file.store,
        xmpp=file.xmpp,
        dashboard=file.dashboard,
        crawl=file.crawl,
        log=file.log,
        limits=file.limits,
        relations={**relations, **BUILT_IN},
        sources=(),
        alerts=file.alert,
    )
    for source in file.source:
        try:
            settings = with_source(settings, source)
        except InputError as error:
            raise InputError(f"source {source.name}: {error}") from None
    return settings


def make_relation(table: RelationSettings, sources: Iterable[Source] = ()) -> Relation:
    """Return the table's relation. Its `columns` may name what its sources teach by example."""
    taught = [name for each in sources if each.relation == table.name for name in each.examples]
    rules = with_examples(read_rule_sets(table.rules), taught)
    return Relation.from_rules(table.name, rules, table.columns, table.ontology)


def with_source(settings: Settings, source: Source) -> Settings:
    """Return the settings with one more source, and a column for each new name in its examples."""
    relation = settings.relation(source.relation)
    if relation.name == SOURCES.name:
        raise InputError("UWM itself fills the relation sources. Choose another relation.")
    if source.is_news and source.examples:
        raise InputError("Articles have fixed attributes, so a news source takes no examples.")
    own = read_rule_sets(source.rules) if source.rules else ()
    rules = relation.rules
    if source.is_stored and not source.is_news:
        # Whoever adds a source cannot edit its relation's rules, so its own may bring columns.
        known = {rule.name for rule in rules}
        rules += tuple(replace(rule, extra=True) for rule in own if rule.name not in known)
    if (rules := with_examples(rules, source.examples)) != relation.rules:
        relation = Relation.from_rules(relation.name, rules, relation.columns, relation.ontology)
        settings = replace(settings, relations={**settings.relations, relation.name: relation})
    if own:
        settings = replace(settings, source_rules={**settings.source_rules, source.rules: own})
    names = [rule.name for rule in settings.rules_for(source)]
    for name in source.key:
        if name not in (*names, "link"):
            raise InputError(f"The key {name} has no rule. {suggest(name, names)}")
    return replace(settings, sources=(*settings.sources, source))


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} [[{kind}]] tables are named {name}. Rename one.")
