"""Article extraction on ../shared/articles: accuracy, and CPU time against trafilatura's.

    python -m benchmarks.articles [--every 1]

Both read each page in turn, from the same bytes. trafilatura extracts text and metadata with its
defaults, without reader comments. SPADE's pin of pytz shuts out its newest release, so that is
installed in an environment of its own, in .tools.
"""

import argparse
import gzip
import json
import subprocess
import sys
import time
import venv
from dataclasses import asdict
from pathlib import Path

from tests.support.articles import FIELDS, bare_address, is_held_out, labels, path_of, score
from uwm.formats.cells import as_json
from uwm.news import extract_article

MOST_TIME = 1.0
HERE = Path(__file__).parent


def with_uwm(label, url):
    html = gzip.decompress(path_of(label).read_bytes())
    start = time.process_time()
    article = extract_article(html, url)
    seconds = time.process_time() - start
    return as_json(asdict(article)), seconds


def start_trafilatura():
    folder = HERE.parent / ".tools" / "trafilatura"
    venv.create(folder, with_pip=True, symlinks=True)
    python = folder / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "-qU", "trafilatura"], check=True)
    # With -I, this folder's files cannot hide the modules that trafilatura imports.
    command = [python, "-I", HERE / "bare_trafilatura.py"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def with_trafilatura(peer, label):
    print(path_of(label), label["url"], sep="\t", file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def show(name, pages, timed, fields=FIELDS):
    scores = score(pages, [{"source": each["id"], **timed[each["id"]][0]} for each in pages])
    cells = (f"{scores[field]:.3f}" if field in fields else "" for field in FIELDS)
    print(f"{name:34}" + "".join(f"{cell:>9}" for cell in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth page")
    pages = labels()[:: parser.parse_args().every]
    ours, unaided, theirs = {}, {}, {}
    with start_trafilatura() as peer:
        version = json.loads(peer.stdout.readline())
        for label in pages:
            ours[label["id"]] = with_uwm(label, label["url"])
            theirs[label["id"]] = with_trafilatura(peer, label)
            unaided[label["id"]] = with_uwm(label, bare_address(label))

    print(" " * 34 + "".join(f"{field:>9}" for field in FIELDS))
    for name, part in [("all sites", pages), ("held-out sites", list(filter(is_held_out, pages)))]:
        show(f"UWM, {name}", part, ours)
        show("  with the address withheld", part, unaided, ["article"])
        show(f"trafilatura {version}, {name}", part, theirs, FIELDS[:-1])
    own, other = (1000 * sum(s for _, s in each.values()) / len(pages) for each in (ours, theirs))
    print(f"CPU a page: UWM {own:.0f} ms, trafilatura {other:.0f} ms")
    print(f"ratio: {own / other:.2f} (target: at most {MOST_TIME})")
    return 0 if own <= MOST_TIME * other else 1


if __name__ == "__main__":
    sys.exit(main())
