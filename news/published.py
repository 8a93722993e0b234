"""The time of publication, exactly as precise as the page gives it."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from babel.core import get_global

from uwm.ontology.dates import find_date
from uwm.ontology.locales import PageLocale

Published = datetime | date

_FIRST_YEAR = 1971  # Earlier ones are what a site prints for a time that is not set.
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_QUARTER_HOUR = timedelta(minutes=15)


def read_published(text: str, locale: PageLocale) -> Published | None:
    """Return the first whole date in `text`, unless nothing can have been published then."""
    if seconds := _UNIX_TIME.fullmatch(text.strip()):
        found: Published | None = datetime.fromtimestamp(int(seconds[1]), UTC)
    else:
        found = find_date(text, locale)
    latest = datetime.now(UTC).date() + timedelta(days=2)
    return found if found and found.year >= _FIRST_YEAR and day_of(found) <= latest else None


def day_of(published: Published) -> date:
    """Return the day in the zone in which it is written."""
    return published.date() if isinstance(published, datetime) else published


def in_local_time(
    published: Published, shown: Iterable[Published], locale: PageLocale
) -> Published:
    """Move a time in UTC to the publisher's zone, if the page shows it on another day.

    The moment stays the same. Metadata is often in UTC, while readers see the publisher's day.
    """
    if not isinstance(published, datetime) or published.utcoffset() != timedelta():
        return published
    for other in shown:
        if abs(day_of(other) - published.date()).days == 1:
            for zone in _possible_zones(published, other, locale):
                if (local := published.astimezone(zone)).date() == day_of(other):
                    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()))
    return published


def _possible_zones(moment: datetime, shown: Published, locale: PageLocale) -> Iterator[tzinfo]:
    if isinstance(shown, datetime):
        east = shown.replace(tzinfo=UTC, second=0) - moment.replace(second=0, microsecond=0)
        if abs(east) <= timedelta(hours=14) and not east % _QUARTER_HOUR:
            yield timezone(east)
    yield from map(ZoneInfo, get_global("territory_zones").get(locale.territory or "", ()))
