"""Article extraction on ../shared/articles: accuracy, and CPU time against trafilatura's.

    python -m benchmarks.articles [--every 1]

Both read each page in turn, from the same bytes, in this process. trafilatura extracts text and
metadata with its defaults, without reader comments.
"""

import argparse
import gzip
import sys
import time
from dataclasses import asdict

from tests.support.articles import FIELDS, bare_address, is_held_out, labels, path_of, score
from uwm.formats.cells import as_json
from uwm.news import extract_article

MOST_TIME = 1.5


def with_uwm(html, url):
    return as_json(asdict(extract_article(html, url)))


def with_trafilatura(html, url):
    import trafilatura

    found = trafilatura.bare_extraction(html, url, with_metadata=True, include_comments=False)
    if found is None:
        return {}
    return {
        "text": found.text,
        "title": found.title,
        "lead": found.description,
        "published": found.date,
        "authors": (found.author or "").split("; "),
        "image": found.image,
    }


def show(name, pages, results, fields=FIELDS):
    scores = score(pages, results)
    cells = (f"{scores[field]:.3f}" if field in fields else "" for field in FIELDS)
    print(f"{name:34}" + "".join(f"{cell:>9}" for cell in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth page")
    pages = labels()[:: parser.parse_args().every]
    results = {with_uwm: [], with_trafilatura: []}
    seconds = dict.fromkeys(results, 0.0)
    unaided = []
    for label in pages:
        html = gzip.decompress(path_of(label).read_bytes())
        for extract in results:
            start = time.process_time()
            result = extract(html, label["url"])
            seconds[extract] += time.process_time() - start
            results[extract].append({"source": label["id"], **result})
        unaided.append({"source": label["id"], **with_uwm(html, bare_address(label))})

    print(" " * 34 + "".join(f"{field:>9}" for field in FIELDS))
    for name, part in [("all sites", pages), ("held-out sites", list(filter(is_held_out, pages)))]:
        show(f"UWM, {name}", part, results[with_uwm])
        show("  with the address withheld", part, unaided, ["article"])
        show(f"trafilatura, {name}", part, results[with_trafilatura], FIELDS[:-1])
    ours, peer = (1000 * seconds[extract] / len(pages) for extract in results)
    print(f"CPU a page: UWM {ours:.0f} ms, trafilatura {peer:.0f} ms")
    print(f"ratio: {ours / peer:.2f} (target: at most {MOST_TIME})")
    return 0 if ours <= MOST_TIME * peer else 1


if __name__ == "__main__":
    sys.exit(main())
