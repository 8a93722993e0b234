"""What a news crawl tried and what became of each page, and from that how the crawl went."""

from collections import Counter
from datetime import UTC, datetime

from uwm.crawl.articles.memory import Verdict
from uwm.crawl.fetching import FetchError, Trouble
from uwm.store import Outcome, State

PASSING = (Trouble.REFUSED, Trouble.STATUS, Trouble.TIMEOUT, Trouble.NETWORK)
_GIVE_UP_AFTER = 20
_WORRYING = 3
_MOST_LISTED = 8


class CrawlStats:
    def __init__(self) -> None:
        self.started = datetime.now(UTC)
        self.pages = 0
        """How many were fetched or read, feeds and sitemaps aside."""
        self.tried: list[str] = []
        """Phrases for what was looked at, such as "https://example.org/feed (12 addresses)"."""
        self.problems: list[str] = []
        """Sentences for what went wrong, which are told even if the crawl went well."""
        self.verdicts: Counter[str] = Counter()
        self.known = 0
        """How many signs there were of articles that earlier crawls stored."""
        self.fatal: FetchError | None = None
        """Why the crawl gave up, or could not start."""
        self._examples: dict[str, str] = {}
        self._failure: FetchError | None = None
        self._failures_in_a_row = 0

    @property
    def stored(self) -> int:
        return self.verdicts[Verdict.ARTICLE]

    @property
    def has_articles(self) -> bool:
        return bool(self.known or self.stored or self.verdicts[Verdict.DUPLICATE])

    def count(self, verdict: str, example: str) -> None:
        self.verdicts[verdict] += 1
        self._examples.setdefault(verdict, f"such as {example}")

    def recalled(self, verdict: str, url: str) -> None:
        """Count a page that is not fetched, as an earlier crawl's verdict on it stands."""
        if verdict in (Verdict.ARTICLE, Verdict.DUPLICATE):
            self.known += 1
        else:
            self.count(verdict, url)

    def read(self, verdict: str, url: str) -> None:
        self.pages += 1
        self._failures_in_a_row = 0
        self.count(verdict, url)

    def failed(self, error: FetchError) -> None:
        """Count a page that could not be had, and give up on a site that is down or refuses."""
        self.pages += 1
        self.verdicts[error.kind] += 1
        self._examples.setdefault(error.kind, str(error).rstrip("."))
        if error.kind in PASSING:
            self._failures_in_a_row += 1
            self._failure = error
        elif error.blocked:
            self._failure = self._failure or error
        if error.retry_at or self._failures_in_a_row >= _GIVE_UP_AFTER:
            self.fatal = self.fatal or error

    def outcome(self, itemize: bool = False) -> Outcome:
        """With `itemize`, a good outcome too counts the pages that gave no article."""
        failure = self.fatal or (self._failure if self._nothing_came() else None)
        sentences = _some(self.problems)
        if failure:
            state = State.BLOCKED if failure.blocked else State.FAILED
            sentences = [str(failure), *(text for text in sentences if text != str(failure))]
        else:
            state = State.OK if self.has_articles else State.EMPTY
        if state is not State.OK and not self.stored:
            sentences = ["No article was stored.", *sentences, self.summary()]
        elif itemize:
            sentences.append(self._dropped())
        elif lost := self._counts(PASSING):
            sentences.append(f"To be tried again: {lost}.")
        reason = " ".join(sentences).strip() or None
        not_before = failure.retry_at if failure else None
        return Outcome(state, reason, self.started, self.pages, not_before)

    def summary(self) -> str:
        tried = f"Tried {'; '.join(_some(self.tried))}." if self.tried else ""
        return f"{tried} {self._dropped()}".strip()

    def _dropped(self) -> str:
        counts = self._counts([verdict for verdict in self.verdicts if verdict != Verdict.ARTICLE])
        return f"Dropped: {counts}." if counts else ""

    def _nothing_came(self) -> bool:
        """One page that always fails should not mark a source as down while it has no news."""
        failures = sum(self.verdicts[kind] for kind in PASSING)
        return not self.stored and (not self.has_articles or failures >= _WORRYING)

    def _counts(self, verdicts: list[str] | tuple[str, ...]) -> str:
        return "; ".join(
            f"{self.verdicts[verdict]} {verdict} ({self._examples[verdict]})"
            for verdict in verdicts
            if self.verdicts[verdict]
        )


def _some(texts: list[str]) -> list[str]:
    more = len(texts) - _MOST_LISTED
    return [*texts[:_MOST_LISTED], *([f"({more} more)"] if more > 0 else [])]
