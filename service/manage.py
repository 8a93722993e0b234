"""Adding, editing and removing sources and alerts, for the command line, dashboard and agent."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from uwm.config import Alert, Settings, Source
from uwm.config.source import relation_name_for
from uwm.config.stored import Definition, names_of, refuse_local_keys, with_definition
from uwm.crawl.addresses import check_public
from uwm.errors import InputError, NotAllowedError, UwmError, suggest
from uwm.errors.files import read_text
from uwm.ontology import Rules, load_rules
from uwm.ontology.relations import BUILT_IN
from uwm.ontology.rule_sets import MAX_RULES_BYTES, find_rule_set, shipped_rule_sets
from uwm.service.alerts.delivery import addresses_of, check_alert
from uwm.service.alerts.destination import DeliveryError, Destination
from uwm.store import Store
from uwm.store.alert_cursors import AlertCursor
from uwm.store.answers import Answers

Keys = Mapping[str, Any]
"""The keys of a `[[source]]` or `[[alert]]` table. In an edit, None gives a key its default."""

_Managed = Literal["source", "alert"]

_SECRET_KEYS = ("headers", "cookies", "proxy", "notify")
# Whoever sets one of these decides what is sent, or where to.
_REQUEST_KEYS = {"url", "method", "body", "headers", "cookies", "render", "notify"}
_SCHEDULE_KEYS = {"every", "full_every", "paused", "delay", "retire_after", "expire"}


class Manager:
    """Changes what lives in the store. Calls block, and raise InputError if they change nothing.

    A `remote` caller gets the address guard, and can name no file or proxy.
    """

    def __init__(self, store: Store, remote: bool = False) -> None:
        self._store = store
        self._live = store.live
        self.remote = remote

    def draft_source(self, keys: Keys) -> tuple[Source, Settings]:
        """Return the source that `add_source` would add, and the settings with it."""
        _, settings = self._new_source(keys)
        return settings.sources[-1], settings

    def add_source(self, keys: Keys) -> Source:
        """Add a source, and its relation if that is new. Only `url` is required."""
        with self._live.changing():
            definitions, settings = self._new_source(keys)
            self._live.save(*definitions)
        return settings.sources[-1]

    def draft_edit(self, name: str, keys: Keys) -> tuple[Source, Settings]:
        """Return the source as `edit_source` would leave it, and the settings with it."""
        _, settings = self._edited_source(name, keys)
        return settings.sources[-1], settings

    def edit_source(self, name: str, keys: Keys) -> Source:
        """Change some keys of a source. If that affects its records, it is crawled again."""
        with self._live.changing():
            old = self._stored("source", name)
            new, settings = self._edited_source(name, keys)
            self._live.save(new)
        source = settings.sources[-1]
        if _changed_keys(old.keys, new.keys) - _SCHEDULE_KEYS and not source.paused:
            self._store.sources.request_crawl(name)
        return source

    def pause_source(self, name: str, paused: bool = True) -> None:
        """Stop or resume a source's scheduled crawls. Its rows stay."""
        self.edit_source(name, {"paused": paused or None})

    def crawl_now(self, name: str) -> None:
        """Have the scheduler crawl a source as soon as it can, wherever it is declared."""
        self._live.refresh()
        self._store.sources.request_crawl(self._store.settings.source(name).name)

    def remove_source(self, name: str) -> int:
        """Remove a source and retire its rows, whose history stays. Return their number."""
        with self._live.changing():
            if self._in_file("source", name) and self._live.definition("source", name):
                self._live.delete("source", name)  # The file's source of that name has the rows.
                return 0
            self._refuse_if_in_file("source", name)
            return self._store.remove_source(name).removed

    def add_alert(self, keys: Keys) -> Alert:
        """Add an alert, which tells what happens from now on. It needs `query` and `notify`."""
        with self._live.changing():
            given = _plain(keys)
            first_word = re.match(r"\s*([A-Za-z]\w*)", str(given.get("query")))
            default = [first_word[1].lower() if first_word else "alert"]
            name = self._new_name("alert", given.pop("name", None), default)
            return self._save_alert(Definition("alert", name, given, self.remote), None)

    def edit_alert(self, name: str, keys: Keys) -> Alert:
        """Change some keys of an alert. What waits for an address that stays is still sent."""
        with self._live.changing():
            old = self._stored("alert", name)
            return self._save_alert(self._edited(old, keys), old)

    def pause_alert(self, name: str, paused: bool = True) -> None:
        """Stop or resume an alert. What happens while it is paused is never told."""
        self.edit_alert(name, {"paused": paused or None})

    def remove_alert(self, name: str) -> None:
        """Remove an alert, with any messages that wait."""
        with self._live.changing():
            is_hidden = self._in_file("alert", name) and self._live.definition("alert", name)
            if not is_hidden:
                self._stored("alert", name)
                self._keep_cursors(name, ())
            self._live.delete("alert", name)

    def test_alert(self, name: str) -> None:
        """Send a test to each address of an alert, or raise UwmError with those that failed."""
        self._live.refresh()
        alert = self._store.settings.alert(name)
        guarded = alert.is_remote and not self._store.settings.crawl.allow_private
        _send_test(name, [Destination(each, guarded) for each in addresses_of(alert).values()])

    def test_addresses(self, addresses: Sequence[str]) -> None:
        """Send a test to addresses that are not saved yet, or raise UwmError."""
        if not addresses:
            raise InputError("Give an address to notify, such as ntfy://my-topic.")
        _send_test("UWM", self._checked_destinations(addresses))

    def stored_keys(self, kind: _Managed, name: str) -> dict[str, Any]:
        """Return the keys of a source or an alert as they were given, without the secret ones."""
        keys = self._stored(kind, name).keys
        return {"name": name} | {k: v for k, v in keys.items() if k not in _SECRET_KEYS}

    def _new_source(self, keys: Keys) -> tuple[list[Definition], Settings]:
        settings, given = self._store.settings, _plain(self._source_keys(keys))
        url, asked_name = given.get("url"), given.pop("name", None)
        rule_sets = given.pop("rules", [])
        relation = given.get("relation") or self._default_relation(rule_sets, keys.get("rules"))
        given["relation"] = relation = str(relation).lower()
        name = self._new_name("source", asked_name, _source_names(url))
        definitions = []
        if relation not in settings.relations:
            definitions.append(Definition("relation", relation, {"rules": rule_sets}, self.remote))
        elif rule_sets and not self._has_rules(relation, rule_sets):
            given["rules"] = rule_sets
        definitions.append(Definition("source", name, given, self.remote))
        for definition in definitions:
            settings = with_definition(settings, definition)
        *others, source = settings.sources
        for other in others:
            is_same = (other.url, other.body, other.relation) == (source.url, source.body, relation)
            if is_same and asked_name is None:
                raise InputError(f"The source {other.name} watches that address already.")
        self._guard(source)
        return definitions, settings

    def _edited_source(self, name: str, keys: Keys) -> tuple[Definition, Settings]:
        old = self._stored("source", name)
        if _host(keys.get("url", old.keys["url"])) != _host(old.keys["url"]):
            # The old site's logins must not be sent to the new one.
            keys = {"headers": None, "cookies": None, **keys}
        new = self._edited(old, self._source_keys(keys))
        if str(new.keys.get("relation")).lower() != str(old.keys["relation"]).lower():
            raise InputError("A source keeps its relation. Remove it, and add it anew.")
        settings = with_definition(self._live.settings_without("source", name), new)
        if _changed_keys(old.keys, new.keys) & _REQUEST_KEYS:
            self._guard(settings.sources[-1])
        return new, settings

    def _source_keys(self, keys: Keys) -> Keys:
        """Put the text of rules files in their place, so that workers need no copy of them."""
        if self.remote:
            refuse_local_keys(keys)
        given = dict(keys)
        if rule_sets := given.get("rules"):
            given["rules"] = list(map(self._rule_set, _as_list(rule_sets)))
        if isinstance(given.get("wrapper"), str | Path):
            given["wrapper"] = str(Path(given["wrapper"]).expanduser().absolute())
        return given

    def _rule_set(self, given: object) -> object:
        if not isinstance(given, str | Path):
            return given
        shipped = str(given).removesuffix(".rules")
        if shipped in shipped_rule_sets() and (self.remote or not Path(given).is_file()):
            return shipped
        if self.remote:
            raise NotAllowedError(
                "A rules file can be named only on the machine that UWM runs on. "
                f"Choose from: {', '.join(shipped_rule_sets())}."
            )
        path = find_rule_set(given)
        load_rules(path)  # Here a mistake can still be shown with the file's name.
        return {"text": read_text(path, MAX_RULES_BYTES)}

    def _default_relation(self, rule_sets: Sequence[object], as_given: object) -> str:
        """Return a relation that has these rules, or else a name for a new one."""
        relations = self._store.settings.relations
        own = [name for name in relations if name not in BUILT_IN]
        for name in own:
            if self._has_rules(name, rule_sets):
                return name
        first = next(iter(_as_list(as_given or [])), None)
        stem = relation_name_for(Path(first).stem if isinstance(first, str | Path) else "items")
        return next(name for name in _numbered(stem, "_") if name not in relations)

    def _has_rules(self, relation: str, rule_sets: Sequence[object]) -> bool:
        """Whether the relation's rules are these, perhaps with columns that were taught later."""

        def positional(rules: Rules) -> Rules:
            return tuple(rule for rule in rules if not rule.extra)

        settings = self._store.settings
        table = Definition("relation", "items", {"rules": rule_sets})
        asked = with_definition(replace(settings, relations={}), table).relations["items"]
        return positional(settings.relations[relation].rules) == positional(asked.rules)

    def _guard(self, source: Source) -> None:
        if source.is_remote and not self._store.settings.crawl.allow_private:
            try:
                check_public(source.url)
            except InputError as error:
                raise NotAllowedError(str(error)) from None

    def _save_alert(self, new: Definition, old: Definition | None) -> Alert:
        settings = with_definition(self._live.settings_without("alert", new.name), new)
        alert = settings.alerts[-1]
        addresses = addresses_of(alert)
        if old is None or new.keys["notify"] != old.keys["notify"]:
            self._checked_destinations(addresses.values())
        if not (old and alert.paused):  # One that has broken can still be paused.
            check_alert(alert, Answers(self._store, settings.limits), settings)
        was_running = old is not None and not old.keys.get("paused")
        running = () if alert.paused else addresses
        # The cursors come first, so that nothing is missed before `serve` notices the alert.
        kept = self._keep_cursors(alert.name, running if was_running else ())
        for address in set(running) - kept:
            self._store.alert_cursors.save(AlertCursor(alert.name, address, self._store.revision()))
        self._live.save(new)
        return alert

    def _keep_cursors(self, alert: str, addresses: Iterable[str]) -> set[str]:
        """Remove the alert's other cursors, and return the addresses that still have one."""
        held = {each.address for each in self._store.alert_cursors.all() if each.alert == alert}
        for address in held.difference(addresses):
            self._store.alert_cursors.remove(alert, address)
        return held.intersection(addresses)

    def _checked_destinations(self, addresses: Iterable[str]) -> list[Destination]:
        if not self.remote:
            return [Destination(address) for address in addresses]
        guarded = not self._store.settings.crawl.allow_private
        return [Destination.from_remote(address, guarded) for address in addresses]

    def _new_name(self, kind: _Managed, asked: object, defaults: Sequence[str]) -> str:
        taken = names_of(self._store.settings, kind)

        def is_taken(name: str) -> bool:
            return name in taken or self._live.definition(kind, name) is not None

        if asked is None:
            names = chain(defaults, _numbered(defaults[0], "-"))
            return next(name for name in names if not is_taken(name))
        if is_taken(name := str(asked).strip()):
            self._refuse_if_in_file(kind, name)
            raise InputError(f"The {kind} {name} exists already. Choose another name.")
        return name

    def _stored(self, kind: _Managed, name: str) -> Definition:
        self._refuse_if_in_file(kind, name)
        if definition := self._live.definition(kind, name):
            return definition
        names = names_of(self._store.settings, kind)
        raise InputError(f"There is no {kind} {name}. {suggest(name, names)}")

    def _edited(self, old: Definition, keys: Keys) -> Definition:
        if keys.get("name", old.name) != old.name:
            raise InputError(f"The {old.kind} keeps its name. Remove it, and add it anew.")
        new = _plain({**old.keys, **keys, "name": None})
        changed = _changed_keys(old.keys, new) & _REQUEST_KEYS
        if self.remote:
            return replace(old, keys=new, remote=old.remote or bool(changed))
        # A local caller vouches for an address only by giving it.
        return replace(old, keys=new, remote=old.remote and not changed & {"url", "notify"})

    def _in_file(self, kind: _Managed, name: str) -> bool:
        settings = self._store.settings
        return name in names_of(settings.without_stored or settings, kind)

    def _refuse_if_in_file(self, kind: _Managed, name: str) -> None:
        if self._in_file(kind, name):
            raise NotAllowedError(
                f"The {kind} {name} is declared in the settings file, and is changed only there."
            )


def _send_test(name: str, destinations: Iterable[Destination]) -> None:
    failures = []
    for destination in destinations:
        try:
            destination.send(f"{name}: a test", "This is a test. Alerts will arrive like this.")
        except DeliveryError as error:
            failures.append(str(error))
    if failures:
        raise UwmError("\n".join(failures))


def _plain(keys: Keys) -> dict[str, Any]:
    """Return the keys that have a value, as the store will give them back."""
    given = {key: value for key, value in keys.items() if value is not None}
    plain: dict[str, Any] = json.loads(json.dumps(given, default=str))
    return plain


def _changed_keys(old: Keys, new: Keys) -> set[str]:
    return {key for key in {*old, *new} if old.get(key) != new.get(key)}


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _host(url: object) -> str:
    try:
        return urlsplit(str(url).strip()).hostname or ""
    except ValueError:
        return ""


def _source_names(url: object) -> list[str]:
    """Return names for a source: its host, or for a second one there also the end of its path."""
    host = _host(url).removeprefix("www.")[:100]
    if not host or not host.isprintable():
        return ["source"]
    last = re.findall(r"/([\w-]{1,40})", urlsplit(str(url).strip()).path)[-1:]
    return [host, *(f"{host}-{word}" for word in last)]


def _numbered(stem: str, separator: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}{separator}{number}" for number in count(2))
