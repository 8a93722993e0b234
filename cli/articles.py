"""Reading many pages as articles, for `uwm article`."""

import os
import re
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import NamedTuple

from uwm.cli.pages import is_address, read_document
from uwm.errors import InputError, UwmError
from uwm.errors.files import read_text
from uwm.formats import Row
from uwm.news import Article, extract_article
from uwm.news.article import parse_article_page

COLUMNS = ("source", *(field.name for field in fields(Article)), "error")
SUMMARY = ("source", "is_article", "title", "published", "authors", "text")
"""The columns that a terminal has room for."""

_MAX_LIST_BYTES = 200_000_000
_WORTH_A_POOL = 8
_CHUNK = 4
# People part the two with spaces, a comma or a semicolon as readily as with a tab.
_LINE = re.compile(r'"?(?P<page>[^\t]+?)"?(?:(?:\s+|\s*[,;]\s*)"?(?P<url>https?://\S+?)"?)?', re.I)


class ArticleInput(NamedTuple):
    page: str
    url: str | None = None


def read_list(path: Path) -> list[ArticleInput]:
    """Read lines of `PAGE` or `PAGE<TAB>URL`. Empty lines and # comments are skipped."""
    jobs = []
    for number, line in enumerate(read_text(path, _MAX_LIST_BYTES).splitlines(), 1):
        if not (line := line.strip()) or line.startswith("#"):
            continue
        if is_address(line) and len(line.split()) == 1:
            jobs.append(ArticleInput(line))
        elif match := _LINE.fullmatch(line):
            jobs.append(ArticleInput(match["page"], match["url"]))
        else:
            raise InputError(
                f"{path}, line {number}: expected a page, and after a tab at most its address, "
                "which starts with http:// or https://."
            )
    return jobs


def read_all(
    jobs: Sequence[ArticleInput], encoding: str | None
) -> Iterator[tuple[Row, UwmError | None]]:
    """Yield a row for each job, in order, with the reason if its page could not be read."""
    read = partial(_read, encoding=encoding)
    # Only this process can read the standard input.
    if len(jobs) < _WORTH_A_POOL or any(job.page == "-" for job in jobs):
        yield from map(read, jobs)
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    pool = ProcessPoolExecutor(cores, initializer=_leave_interrupts_to_the_parent)
    try:
        yield from pool.map(read, jobs, chunksize=_CHUNK)
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _read(job: ArticleInput, encoding: str | None) -> tuple[Row, UwmError | None]:
    article, failure = Article(), None
    try:
        article = _extract(job, encoding)
    except UwmError as error:
        failure = error
    return {"source": job.page, **asdict(article), "error": failure and str(failure)}, failure


def _extract(job: ArticleInput, encoding: str | None) -> Article:
    document = read_document(job.page, job.url)
    try:
        return extract_article(parse_article_page(document, encoding))
    except UwmError as error:
        raise type(error)(f"{job.page}: {error}") from None
    except Exception as error:  # One odd page must not cost the thousands after it.
        raise UwmError(f"{job.page}: UWM itself failed: {error!r}") from error
