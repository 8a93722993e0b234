"""The names and types under which a relation's rows leave: its own, or those of news-please."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from uwm.errors import InputError
from uwm.formats import Row
from uwm.ontology import Datatype, Relation
from uwm.ontology.relations import ARTICLES


@dataclass(frozen=True)
class Fields:
    """How a stored row becomes an exported one."""

    relation: str
    types: Mapping[str, Datatype]
    convert: Callable[[Row], Row]
    date_pattern: str | None = None
    """How `convert` spells dates, in Java's notation, if it does not leave them to ISO 8601."""


def own_fields(relation: Relation) -> Fields:
    """Return every attribute under its own name."""
    attributes = relation.attributes
    return Fields(relation.name, attributes, lambda row: {name: row[name] for name in attributes})


# As in news-please's JSON files. Those that describe its download folder are always null.
_NEWS_PLEASE = {
    "authors": Datatype.STRING,
    "date_download": Datatype.DATE,
    "date_modify": Datatype.DATE,
    "date_publish": Datatype.DATE,
    "description": Datatype.STRING,
    "filename": Datatype.STRING,
    "image_url": Datatype.IMAGE,
    "language": Datatype.STRING,
    "localpath": Datatype.STRING,
    "maintext": Datatype.TEXT,
    "source_domain": Datatype.STRING,
    "title": Datatype.TITLE,
    "title_page": Datatype.STRING,
    "title_rss": Datatype.STRING,
    "url": Datatype.LINK,
}


def news_please_fields(relation: Relation) -> Fields:
    """Return articles as news-please writes them."""
    if relation.name != ARTICLES.name:
        raise InputError(
            f"news-please's fields describe articles, not {relation.name}. Leave that option out."
        )
    return Fields(relation.name, _NEWS_PLEASE, _as_news_please, "yyyy-MM-dd HH:mm:ss")


def _as_news_please(article: Row) -> Row:
    return dict.fromkeys(_NEWS_PLEASE) | {
        "authors": str(article["authors"]).split("; ") if article["authors"] else [],
        "date_download": _without_zone(article["first_seen"]),
        "date_publish": _without_zone(article["published"]),
        "description": article["lead"],
        "image_url": article["image"],
        "language": article["language"],
        "maintext": article["text"],
        "source_domain": _host(article["link"]),
        "title": article["title"],
        "url": article["link"],
    }


def _without_zone(moment: object) -> str | None:
    if not isinstance(moment, datetime):
        return None
    return moment.replace(tzinfo=None).isoformat(" ", "seconds")


def _host(link: object) -> str | None:
    try:
        return urlsplit(link).hostname if isinstance(link, str) else None
    except ValueError:
        return None
