"""The settings of the service itself: its store, agent, dashboard, crawler, logs and limits."""

import os
from datetime import timedelta
from ipaddress import ip_address
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ByteSize,
    Field,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from uwm.config.values import (
    Duration,
    DurationOrNever,
    File,
    Lowercase,
    Port,
    Several,
    Size,
    Table,
    Timeout,
    folder_of,
)

STORE_FILE = "uwm.db"

_SQLITE = "sqlite:///"


def _secret_from(variable: str) -> SecretStr | None:
    return SecretStr(os.environ[variable]) if os.environ.get(variable) else None


def _port_from(variable: str, default: int) -> Any:
    return os.environ.get(variable) or default  # The field's validation reads the text.


class StoreSettings(Table):
    """[store]"""

    url: str = Field(default=_SQLITE + STORE_FILE, repr=False)
    """It may hold a password. An SQLite path is absolute once loaded."""
    keep_history: DurationOrNever = timedelta(days=90)

    @field_validator("url")
    @classmethod
    def _anchor(cls, url: str, info: ValidationInfo) -> str:
        if url.startswith(_SQLITE) and (path := url.removeprefix(_SQLITE)):
            return _SQLITE + str(folder_of(info) / os.path.expanduser(path))  # noqa: PTH111
        if url.startswith(("postgresql://", "postgresql+psycopg://", "postgres://")):
            return "postgresql://" + url.partition("://")[2]
        raise ValueError("expected sqlite:///FILE or postgresql://USER@HOST/DATABASE")

    @property
    def is_postgres(self) -> bool:
        return not self.url.startswith(_SQLITE)


class XmppSettings(Table):
    """[xmpp]"""

    jid: str = "uwm@localhost"
    port: Port = Field(default_factory=lambda: _port_from("UWM_XMPP_PORT", 5222))
    server: str | None = None
    """The host to dial. None means the embedded server."""
    ca_file: File | None = None
    password: SecretStr | None = Field(default_factory=lambda: _secret_from("UWM_XMPP_PASSWORD"))
    allow: Several[str] | None = None
    """Who may ask. None means the agent's own domain."""
    manage: Several[str] = ()
    """Who may add, remove and crawl sources, in the patterns of `allow`."""

    @field_validator("jid")
    @classmethod
    def _has_an_account(cls, jid: str) -> str:
        account, _, domain = jid.partition("/")[0].partition("@")
        if not account or not domain or "@" in domain or any(char.isspace() for char in jid):
            raise ValueError("expected an account such as uwm@localhost")
        return jid


class DashboardSettings(Table):
    """[dashboard]"""

    enabled: bool = True
    host: str = "127.0.0.1"
    port: Port = Field(default_factory=lambda: _port_from("UWM_DASHBOARD_PORT", 10000))
    token: SecretStr | None = Field(default_factory=lambda: _secret_from("UWM_DASHBOARD_TOKEN"))
    """It lets its holder read."""
    admin_token: SecretStr | None = Field(default_factory=lambda: _secret_from("UWM_ADMIN_TOKEN"))
    """It lets its holder change sources and alerts. Without it, `serve` makes one on loopback."""

    @property
    def is_loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @property
    def is_remote(self) -> bool:
        """Whether its users may be on other machines. A token suggests a proxy in front."""
        return bool(self.token) or not self.is_loopback

    @model_validator(mode="after")
    def _tokens_differ(self) -> Self:
        if self.token and self.token == self.admin_token:
            raise ValueError("admin_token equals token, so every reader could make changes")
        return self


class CrawlSettings(Table):
    """[crawl]"""

    workers: bool = False
    """Whether `serve` queues due sources for `uwm worker`, instead of crawling by itself."""
    concurrency: PositiveInt = 16
    """How many sources one process crawls side by side."""
    backoff: Duration = timedelta(seconds=1)
    """The wait before the first retry. It doubles with each one."""
    max_wait: Duration = timedelta(seconds=60)
    """The longest Retry-After that a crawl sits out."""
    contact: str | None = None
    """An address or URL, added to the user agent so that a site's owner can reach you."""
    browser: File | None = None
    """Chromium's program, if it is not on the PATH."""
    allow_private: bool = False
    """Whether addresses from agents and from a remote dashboard may be private ones."""


class LogSettings(Table):
    """[log]"""

    level: Annotated[Literal["debug", "info", "warning", "error"], Lowercase] = "info"
    format: Annotated[Literal["text", "json"], Lowercase] = "text"


class Limits(Table):
    """[limits]"""

    page_size: Size = ByteSize(20_000_000)
    sitemap_size: Size = ByteSize(52_428_800)  # what sitemaps.org allows
    rule_time: Timeout = timedelta(seconds=1)
    query_size: Size = ByteSize(32_000)
    query_depth: PositiveInt = 100
    answer_rows: PositiveInt = 100_000
    answer_time: Timeout = timedelta(seconds=10)
    stanza_size: Annotated[Size, Field(ge=4000)] = ByteSize(200_000)
    subscriptions: PositiveInt = 10_000
    """For each sender."""
    waiting_messages: PositiveInt = 1000
    """How many of one sender's messages may wait for an answer."""
