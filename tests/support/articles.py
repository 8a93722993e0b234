"""The labelled news pages in ../shared/articles, and their scorer."""

import hashlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from tests.support import needs
from tests.support.processes import uwm_rows

FIELDS = ("body", "title", "lead", "date", "authors", "image", "article")
_SECOND_LEVELS = ("co", "com", "org", "net", "or", "ne", "gov", "ac")


def labels():
    lines = (needs.shared("articles") / "labels.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def path_of(label):
    return needs.shared("articles") / "pages" / f"{label['id']}.html.gz"


def site_of(label):
    parts = urlsplit(label["url"]).hostname.split(".")
    return parts[-3] if len(parts) > 2 and parts[-2] in _SECOND_LEVELS else parts[-2]


def is_held_out(label):
    """Say whether a page is from the quarter of the sites that nothing may be tuned on."""
    return int(hashlib.md5(site_of(label).encode()).hexdigest(), 16) % 4 == 0


def bare_address(label):
    """Return an address on the page's site that says nothing about the page."""
    return f"https://{urlsplit(label['url']).hostname}/x"


def run_uwm(pages, address=lambda label: label["url"]):
    """Return what `uwm article` prints for these labels' pages."""
    with tempfile.TemporaryDirectory() as folder:
        jobs = Path(folder, "jobs.tsv")
        jobs.write_text("".join(f"{path_of(each)}\t{address(each)}\n" for each in pages), "utf-8")
        return uwm_rows("article", "--list", jobs, timeout=900)


def score(pages, results):
    """Return each field's score on these labels."""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in [("labels.jsonl", pages), ("results.jsonl", results)]:
            Path(folder, name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        scorer = [sys.executable, needs.shared("articles") / "score.py", "--json", "--corpus"]
        report = subprocess.check_output([*scorer, folder, Path(folder, "results.jsonl")])
    return {field: entry["score"] for field, entry in json.loads(report)["all"].items()}
