"""A story that a site spreads over several pages: finding them, and joining their text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from urllib.parse import unquote, urlsplit

from uwm.news import Article, extract_article
from uwm.page import Page, clean_link
from uwm.page.paging import next_page
from uwm.page.paging.addresses import page_number

_MOST_PAGES = 50
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_MARKER = re.compile(r"(?:(?!comment)[^\W\d]+ ){0,2}(\d{1,2})")  # `2`, `page 2` or `page no 2`


class Story:
    """Is given a page of an article, and then each page that it asks for."""

    def __init__(self, page: Page) -> None:
        self.pages = [page]
        """Those that belong to it, in order."""
        self._parts = [extract_article(page)]
        self._first = _first_page(page, self._parts[0])
        self.wanted = self._first or self._following()
        """The address of the page to add next, or None if there is no other."""

    def add(self, page: Page) -> None:
        """Take the page at `wanted`, unless it turns out to be something else."""
        part, first, self._first = extract_article(page), self._first, None
        if first:
            if part.is_article and _is_one_story(part, self._parts[0], self.pages[0]):
                self.pages, self._parts = [page], [part]
            self.wanted = self._following()
        elif _is_one_story(self._parts[0], part, page) and _adds_text(part, self._parts):
            self.pages.append(page)
            self._parts.append(part)
            self.wanted = self._following()
        else:
            self.wanted = None

    @property
    def article(self) -> Article:
        """The first page's article with the text of all. What each page repeats stands once."""
        first, *later = self._parts
        text = _paragraphs(first)
        for part in later:
            known = set(text)
            text += [paragraph for paragraph in _paragraphs(part) if paragraph not in known]
        authors = next((part.authors for part in self._parts if part.authors), [])
        return replace(first, text="\n".join(text) or None, authors=authors)

    def _following(self) -> str | None:
        first, page, number = self._parts[0], self.pages[-1], len(self.pages) + 1
        if not first.is_article or number > _MOST_PAGES:
            return None
        starts = {address for address in (self.pages[0].url, first.link) if address}
        found = {
            (link, label)
            for link, label in _links(page, mentioning=str(number))
            if any(_number_in(link, start) == number for start in starts)
        }
        for link, label in sorted(found):
            if label == str(number) or page_number(link) == number or link == next_page(page):
                return link
        return None


def _first_page(page: Page, article: Article) -> str | None:
    """Return where the story starts, if this seems to be one of its later pages."""
    url = page.url or ""
    if not any(token.isdigit() and len(token) <= 2 for token in _tokens(url)):
        return None
    named = [link for link, label in _links(page) if label in ("1", "prev")]
    starts = (link for link in (*named, article.link) if link and _number_in(url, link) > 1)
    start = next(starts, None)
    # A section's later page has such an address too, so the page is judged without its number.
    return start if start and extract_article(page.at(start)).is_article else None


def _links(page: Page, mentioning: str = "") -> Iterator[tuple[str, str]]:
    """Yield addresses, each with its label: `prev` for a link with that relation, else its text."""
    for element in page.root.iter("a", "link"):
        href = element.get("href", "").partition("#")[0]
        if href and mentioning in href and (link := page.link(href)):
            is_previous = "prev" in element.get("rel", "").lower()
            yield link, "prev" if is_previous else "".join(element.itertext()).strip(" \n\t[]().")


def _number_in(link: str, start: str) -> int:
    """Return which page of the story at `start` the link is by its address, or else 0.

    It must be the same address with a number put in, or with a 1 exchanged for a number.
    """
    ours, theirs = _tokens(start), _tokens(link)
    while ours and theirs and ours[0] == theirs[0]:
        del ours[0], theirs[0]
    while ours and theirs and ours[-1] == theirs[-1]:
        del ours[-1], theirs[-1]
    marker = _MARKER.fullmatch(" ".join(theirs))
    return int(marker[1]) if marker and ours in ([], ["1"]) else 0


def _tokens(url: str) -> list[str]:
    parts = urlsplit(clean_link(url))
    return [parts.netloc, *_TOKEN.findall(unquote(f"{parts.path}?{parts.query}").lower())]


def _is_one_story(first: Article, later: Article, later_page: Page) -> bool:
    """A bare number in an address may also be that of another story, so the pages must agree."""
    titles = [_TOKEN.findall((part.title or "").casefold()) for part in (first, later)]
    return bool(
        page_number(later_page.url or "")
        or first.link == later.link
        or (titles[0] and f" {' '.join(titles[0])} " in f" {' '.join(titles[1])} ")
        or (isinstance(first.published, datetime) and first.published == later.published)
    )


def _adds_text(part: Article, earlier: list[Article]) -> bool:
    """Pages of comments or pictures repeat the story, and so does a page past the last one."""
    known = {paragraph for article in earlier for paragraph in _paragraphs(article)}
    own = set(_paragraphs(part))
    return not (own <= known or known <= own)


def _paragraphs(article: Article) -> list[str]:
    return article.text.split("\n") if article.text else []
