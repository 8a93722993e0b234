"""The memory that `uwm crawl --news` takes on a site with very many addresses in its sitemaps.

    python -m benchmarks.sitemaps [--addresses 1000000]

The sitemaps have no dates of their own and the newest articles are spread over all of them, so
every address has to be read and kept before the first article is fetched.
"""

import argparse
import gzip
import sys
import tempfile
from datetime import UTC, datetime, timedelta

from benchmarks.crawl import measure
from tests.support.newspaper import section, sitemap_index, story, urlset, xml
from tests.support.processes import UWM
from tests.support.site import Response, Site

PER_SITEMAP = 50_000
FETCHED = 50
MOST_MEGABYTES = 500


def path_of(age):
    return f"/news/local/council-settles-a-matter-after-a-long-debate-{age}"


def build(site, addresses):
    count = -(-addresses // PER_SITEMAP)
    newest = datetime(2025, 1, 1, tzinfo=UTC)
    for first in range(count):
        ages = range(first, addresses, count)
        listed = {site.url(path_of(age)): newest - timedelta(minutes=age) for age in ages}
        site.routes[f"/{first}.xml.gz"] = Response(gzip.compress(urlset(listed).encode(), 1))
    index = dict.fromkeys(site.url(f"/{first}.xml.gz") for first in range(count))
    site.routes |= {"/": section([]), "/sitemap.xml": xml(sitemap_index(index))}
    site.routes |= {path_of(age): story(age) for age in range(FETCHED)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--addresses", type=int, default=1_000_000)
    addresses = parser.parse_args().addresses
    with Site() as site, tempfile.TemporaryDirectory() as folder:
        build(site, addresses)
        options = ["--news", site.url(), "--delay", "0s", "--max-pages", str(FETCHED)]
        run = measure([*UWM, "crawl", *options], folder)
    fetched = {path for path in site.paths if path.startswith("/news/")}
    assert fetched == set(map(path_of, range(FETCHED))), "the newest were not fetched first"
    print(f"{addresses:,} addresses: {run.seconds:.0f} s, {run.cpu_seconds:.0f} s CPU")
    print(f"memory: {run.megabytes:.0f} MB (target: under {MOST_MEGABYTES})")
    return 0 if run.megabytes < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
