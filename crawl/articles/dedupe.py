"""Deciding whether an article is kept, and under which link, so that each is stored once."""

from datetime import date, datetime
from urllib.parse import urlsplit

from uwm.config import Source
from uwm.crawl.addresses import Site
from uwm.crawl.articles.entries import Entry, in_range
from uwm.crawl.articles.memory import Memory, Note, Verdict
from uwm.news import Article
from uwm.news.text import comparison_key
from uwm.ontology.dates import in_utc
from uwm.page import clean_link
from uwm.store.records.values import Record, digest

_OPENING = 200
_HOME = (("", ""), ("/", ""))  # as path and query


class Deduplicator:
    def __init__(self, source: Source, memory: Memory) -> None:
        self._source = source
        self._memory = memory

    def address(self, url: str) -> str:
        """Return the one spelling of an address: no fragment, and no parameters that only track."""
        link = clean_link(url.partition("#")[0])
        if not self._source.ignore_params or "?" not in link:
            return link
        path, _, query = link.partition("?")
        kept = [
            p for p in query.split("&") if p.partition("=")[0] not in self._source.ignore_params
        ]
        return f"{path}?{'&'.join(kept)}" if kept else path

    def is_settled(self, entry: Entry, note: Note | None) -> bool:
        """Say whether fetching a page again could tell nothing new."""
        if note is None or note.verdict in (Verdict.MISSING, Verdict.FINISHED):
            return False
        if entry.modified and entry.modified.timestamp() > note.modified:
            return False
        if note.verdict == Verdict.OUT_OF_RANGE:
            return not self._wants(date.fromisoformat(note.day) if note.day else None, entry)
        return True

    def offer(self, article: Article, entry: Entry, landed: str) -> Note:
        """Keep the article if it is wanted. `landed` is where the redirects from `entry` ended."""
        if not article.is_article:
            return Note(Verdict.NO_ARTICLE)
        published = in_utc(article.published) if article.published else entry.published
        day = published.date() if published else None
        if not self._wants(day, entry):
            return Note(Verdict.OUT_OF_RANGE, day=day.isoformat() if day else None)
        link = self._place(article, entry.url, self.address(landed))
        if link is None:
            return Note(Verdict.DUPLICATE)
        self._memory.keep(_row(article, link, published))
        self._memory.note(_text_key(article), Note(Verdict.ARTICLE))
        self._memory.note(_link_key(link), Note(Verdict.ARTICLE, marks=_marks(article)))
        return Note(Verdict.ARTICLE, link=link)

    def _wants(self, day: date | None, entry: Entry) -> bool:
        if day:
            return in_range(day, self._source)
        return not (self._source.since or self._source.until) or entry.period() is not None

    def _place(self, article: Article, asked: str, landed: str) -> str | None:
        """Return the link to store the article under, or None if another address gave it."""
        link = self._own_link(article, landed)
        known = self._memory.recall([asked, _text_key(article), _link_key(link)])
        if asked in known and known[asked].link:
            return known[asked].link
        holder = known.get(_link_key(link))
        if holder and link == landed:
            return link
        if _text_key(article) in known:
            return None
        if holder is None:
            return link
        # Some templates give every page the same canonical address.
        return landed if set(holder.marks).isdisjoint(_marks(article)) else None

    def _own_link(self, article: Article, landed: str) -> str:
        claimed = article.link or landed
        believable = Site.of(landed).holds(claimed) and urlsplit(claimed)[2:4] not in _HOME
        return self.address(claimed) if believable else landed


def _text_key(article: Article) -> str:
    return f"text {digest(comparison_key(article.title or ''), comparison_key(article.text or ''))}"


def _link_key(link: str) -> str:
    return f"link {link}"


def _marks(article: Article) -> list[str]:
    """Return what an edited or shortened copy of the article is likely to share with it."""
    texts = (article.title, (article.text or "")[:_OPENING])
    return [digest(comparison_key(text)) for text in texts if text]


def _row(article: Article, link: str, published: datetime | None) -> Record:
    return {
        "link": link,
        "title": article.title,
        "lead": article.lead,
        "text": article.text,
        "published": published,
        "authors": "; ".join(article.authors) or None,
        "image": article.image,
        "language": article.language,
    }
