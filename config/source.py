"""The settings of what is watched: relations and their sources."""

import codecs
import json
import re
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)

from uwm.config.rule_sets import RuleSet
from uwm.config.values import (
    Declared,
    Duration,
    DurationOrNever,
    File,
    Identifier,
    Label,
    Lowercase,
    Name,
    Several,
    Table,
    Timeout,
)
from uwm.ontology.relations import ARTICLES, BUILT_IN, NAME

LISTING_MAX_PAGES = 100
LOAD_SOURCE = "load"

Discovery = Annotated[Literal["auto", "rss", "sitemap", "recursive"], Lowercase]

_QUERY_WORDS = re.compile(
    "and|or|not|exists|forall|member|contains|kappa|setofall|the|cardinality|setof|listof|quote"
    "|attribute|true|false|bottom"
)
_STORE_PREFIXES = ("uwm_", "sqlite_", "pg_", "procrastinate_")


def is_free_relation_name(name: str) -> bool:
    """Whether a user's relation can have this name."""
    taken = name in BUILT_IN or _QUERY_WORDS.fullmatch(name) or name.startswith(_STORE_PREFIXES)
    return not taken and NAME.fullmatch(name) is not None


def relation_name_for(rule_set: str) -> str:
    """Return the name that a new relation gets from its first rule set."""
    name = "rentals" if rule_set == "real-estate" else re.sub(r"\W+", "_", rule_set.lower())
    return name if is_free_relation_name(name) else "items"


def _uppercase(value: object) -> object:
    return value.upper() if isinstance(value, str) else value


def _table_as_json(value: object) -> object:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value


def _example_value(value: object) -> object:
    if isinstance(value, str) and not value.strip():
        raise ValueError("expected a value as the page shows it")
    return str(value) if type(value) in (int, float) else value


ExampleValue = Annotated[str, BeforeValidator(_example_value)]


class RelationSettings(Table):
    """[[relation]]"""

    name: Identifier
    ontology: str | None = None
    rules: Several[RuleSet] = ()
    columns: Several[Name] | None = None

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if not is_free_relation_name(name):
            raise ValueError("this name is built in to queries or the store. Choose another")
        return name


class Source(Declared):
    """[[source]]"""

    name: Label
    relation: Name
    url: str
    every: DurationOrNever = timedelta(hours=1)
    max_pages: PositiveInt | None = None
    """None means LISTING_MAX_PAGES for listings, and no limit for articles."""
    paused: bool = False
    """Whether the scheduler leaves it alone. A crawl that is asked for still runs."""

    method: Annotated[Literal["GET", "POST"], BeforeValidator(_uppercase)] = "GET"
    body: Annotated[str | None, BeforeValidator(_table_as_json)] = Field(default=None, repr=False)
    """What a POST sends: JSON, or a form's `a=1&b=2`. It may hold a key, so do not log it."""
    delay: Duration = timedelta(seconds=1)
    timeout: Timeout = timedelta(seconds=30)
    retries: NonNegativeInt = 2
    headers: dict[str, SecretStr] = {}  # noqa: RUF012 (pydantic copies defaults)
    cookies: dict[str, SecretStr] = {}  # noqa: RUF012
    proxy: SecretStr | None = None
    allow_private: bool = False
    """Whether its host name may resolve to a private address, as on an intranet."""
    render: bool = False
    encoding: str | None = None
    locale: str | None = None

    rules: Several[RuleSet] = ()
    examples: dict[Identifier, ExampleValue] = {}  # noqa: RUF012
    """One record's value for each attribute that is taught by example."""
    item: bool | None = None
    """Whether the page is about one item. None leaves that to UWM."""
    details: bool = False
    full_every: Timeout | None = None
    """How often a crawl reads every page. None means that each one does."""
    wrapper: File | None = None
    key: Several[Name] = ()
    ignore_params: Several[str] = ()
    retire_after: PositiveInt = 2
    expire: DurationOrNever = timedelta(days=30)

    discover: Several[Discovery] = ("auto",)
    depth: PositiveInt = 3
    since: date | None = None
    until: date | None = None

    @property
    def is_news(self) -> bool:
        return self.relation == ARTICLES.name

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if name == LOAD_SOURCE:
            raise ValueError("this name is kept for rows from `uwm load`. Choose another")
        return name

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address that starts with http:// or https://")
        if parts.username:
            # The address is shown in logs, the dashboard and the relation `sources`.
            raise ValueError("put the login in headers.Authorization, where it stays secret")
        return url.strip()

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("expected an encoding such as utf-8 or windows-1252") from None

    @field_validator("locale")
    @classmethod
    def _is_locale(cls, locale: str | None) -> str | None:
        if locale is not None and not re.fullmatch(r"[A-Za-z]{2,3}([-_]\w{2,8})*", locale):
            raise ValueError("expected a locale such as de, pt-BR or en-GB")
        return locale

    @model_validator(mode="before")
    @classmethod
    def _body_implies_post(cls, keys: Any) -> Any:
        return {"method": "POST", **keys} if isinstance(keys, dict) and "body" in keys else keys

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.body is not None and self.method != "POST":
            raise ValueError('a body needs method = "POST"')
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is later than until ({self.until})")
        return self
