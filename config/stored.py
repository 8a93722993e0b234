"""Relations, sources and alerts that live in the store, added to those of the settings file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from uwm.config.loading import check_tables
from uwm.config.settings import Settings, make_relation, with_source
from uwm.errors import InputError, NotAllowedError

DefinitionKind = Literal["relation", "source", "alert"]

_ORDER = ("relation", "source", "alert")
# These would let a remote caller read this machine's files or reach its network.
_LOCAL_KEYS = ("wrapper", "proxy", "allow_private")


@dataclass(frozen=True)
class Definition:
    """One table that the store holds. Its keys are those of the file, with no `${NAME}`."""

    kind: DefinitionKind
    name: str
    keys: Mapping[str, Any] = field(repr=False)
    remote: bool = False


def with_stored(
    settings: Settings, definitions: Iterable[Definition]
) -> tuple[Settings, list[str]]:
    """Return the settings with every definition that fits, and why each other one is left out."""
    declared = settings = settings.without_stored or settings
    problems = []
    for each in sorted(definitions, key=lambda each: _ORDER.index(each.kind)):
        try:
            settings = with_definition(settings, each)
        except InputError as error:
            problems.append(f"The stored {each.kind} {each.name} is not in use. {error}")
    return replace(settings, without_stored=declared), problems


def with_definition(settings: Settings, definition: Definition) -> Settings:
    """Return the settings with one more table, or raise InputError."""
    kind, name = definition.kind, definition.name
    if name in names_of(settings, kind):
        raise InputError(f"The settings file declares a {kind} of that name, which comes first.")
    if definition.remote:
        refuse_local_keys(definition.keys)
    tables: dict[str, object] = {kind: [{**definition.keys, "name": name}]}
    checked = check_tables(tables, settings.folder, "remote" if definition.remote else "store")
    if kind == "source":
        return with_source(settings, checked.source[0])
    if kind == "alert":
        return replace(settings, alerts=settings.alerts + checked.alert)
    relation = make_relation(checked.relation[0])
    return replace(settings, relations={**settings.relations, relation.name: relation})


def names_of(settings: Settings, kind: DefinitionKind) -> list[str]:
    """Return the names of the settings' relations, sources or alerts."""
    if kind == "relation":
        return list(settings.relations)
    return [each.name for each in (settings.sources if kind == "source" else settings.alerts)]


def refuse_local_keys(keys: Mapping[str, Any]) -> None:
    """Raise NotAllowedError if a remote caller has set a key that only a local one may."""
    for key in _LOCAL_KEYS:
        if keys.get(key) not in (None, False):
            raise NotAllowedError(
                f"{key} can be set only on the machine that UWM runs on. "
                "Leave it out, or declare the source in the settings file."
            )
