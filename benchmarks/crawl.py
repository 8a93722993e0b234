"""A long crawl by `uwm crawl`, against a bare Scrapy spider that writes JSON Lines.

    python -m benchmarks.crawl [--pages 1000] [--rounds 3]

Both are whole processes, start-up included, and follow the same chain of pages on loopback with no
delay. UWM starts from an empty store each time, so it also learns the wrapper.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import UWM
from tests.support.site import Site
from tests.support.watching import Lettings, listed, prices, write_settings
from uwm.store import open_store

PER_PAGE = 20
MOST_TIME = 1.5
MOST_MEGABYTES = 500

_CARD = """<div class="card"><a href="{href}"><img src="/photos{href}.jpg" alt=""></a>
<div class="body"><h3><a href="{href}">{title}</a></h3>
<p class="facts"><span class="rent">£{price}</span> <small>a week</small>
<span class="size">{beds} bed</span></p>
<p class="about">A bright flat near shops and the station, newly painted and free from next month.
The kitchen has a dishwasher, and the bills are shared with the floor above.</p>
<ul class="actions"><li><button>Save</button></li><li><a href="/contact{href}">Contact</a></li></ul>
</div></div>"""
_SIDEBAR = "".join(f'<li><a href="/area/{n}">Flats in district {n}</a></li>' for n in range(100))


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def layout(flats):
    cards = "".join(_CARD.format(**each) for each in flats)
    return f'<aside><ul>{_SIDEBAR}</ul></aside><div class="results">{cards}</div>'


def measure(command, folder):
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss / 1000)


def run_uwm(lettings, pages, folder):
    source = {"name": "lettings", "url": lettings.url, "max_pages": pages}
    settings = write_settings(folder, [source])
    run = measure([*UWM, "crawl"], folder)
    with open_store(settings) as store:
        assert prices(store) == listed(lettings)
    return run


def run_scrapy(lettings, _pages, folder):
    spider = Path(__file__).with_name("bare_spider.py")
    command = [sys.executable, "-m", "scrapy", "runspider", spider, "-a", f"url={lettings.url}"]
    for setting in ["LOG_LEVEL=ERROR", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]:
        command += ["-s", setting]
    run = measure([*command, "-o", "flats.jsonl"], folder)
    assert len((folder / "flats.jsonl").read_bytes().splitlines()) == len(lettings.flats)
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    runs = {run_scrapy: [], run_uwm: []}
    with Site() as site:
        lettings = Lettings(site, options.pages * PER_PAGE, PER_PAGE)
        lettings.layout = layout
        print(f"{options.pages} pages of {len(lettings.page(1)) // 1000} kB and {PER_PAGE} records")
        for _ in range(options.rounds):
            for runner, results in runs.items():
                with tempfile.TemporaryDirectory() as folder:
                    results.append(runner(lettings, options.pages, Path(folder)))
    peer, ours = min(runs[run_scrapy]), min(runs[run_uwm])
    for name, run in [("bare Scrapy", peer), ("uwm crawl", ours)]:
        print(f"{name:12}{run.seconds:6.1f} s{run.cpu_seconds:6.1f} s CPU{run.megabytes:6.0f} MB")
    ratio = ours.seconds / peer.seconds
    print(f"time: {ratio:.2f} of the peer's (target: at most {MOST_TIME})")
    return 0 if ratio <= MOST_TIME and ours.megabytes < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
