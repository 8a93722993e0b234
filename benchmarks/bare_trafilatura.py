"""The peer of `benchmarks.articles`, which runs it in an environment with trafilatura alone.

For each line of `PAGE<TAB>URL` that it reads, it prints the article and the CPU time that it took.
"""

import gzip
import json
import sys
import time
from pathlib import Path

import trafilatura


def main():
    print(json.dumps(trafilatura.__version__), flush=True)
    for line in sys.stdin:
        path, url = line.rstrip("\n").split("\t")
        html = gzip.decompress(Path(path).read_bytes())
        start = time.process_time()
        found = trafilatura.bare_extraction(html, url, with_metadata=True, include_comments=False)
        seconds = time.process_time() - start
        article = found and {
            "text": found.text,
            "title": found.title,
            "lead": found.description,
            "published": found.date,
            "authors": (found.author or "").split("; "),
            "image": found.image,
        }
        print(json.dumps([article or {}, seconds]), flush=True)


if __name__ == "__main__":
    main()
