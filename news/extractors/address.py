"""The page's address, and the date that it may hold."""

import re
from collections.abc import Iterator

from uwm.news.addresses import has_slug, is_home, is_index, is_plain, path_of
from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, STRONG, WEAK, Claim

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/_]?)([01]\d|(?<=/)\d)\2([0-3]\d|(?<=/)\d(?=/))(?!\d)")


def claims(page: AnalysedPage) -> Iterator[Claim]:
    if not (url := page.page.url):
        return
    yield Claim("link", url, FAIR)
    if day := _DAY.search(path_of(url).partition("?")[0]):
        # Eight digits in a row may as well be a serial number.
        yield Claim("published", f"{day[1]}-{day[3]}-{day[4]}", GOOD if day[2] else WEAK)
    if is_home(url) or is_index(url):
        yield Claim("is_article", False, STRONG)
    elif has_slug(url):
        yield Claim("is_article", True, FAIR)
    elif is_plain(url):
        yield Claim("is_article", False, FAIR)
