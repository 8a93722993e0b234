"""The labelled API answers and pages with embedded lists that are kept beside the checkout."""

import gzip
import json
from typing import NamedTuple

from tests.support import needs
from tests.support.tables import scorer, shipped_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper


class LabelledDocument(NamedTuple):
    label: dict
    body: bytes

    @property
    def url(self):
        return self.label["url"]

    @property
    def rules(self):
        return shipped_rules(self.label["domain"])

    def figures(self):
        """Score the rows that a learned wrapper gives once it has been through its file."""
        page = parse_page(self.body, self.url)
        rows = parse_wrapper(str(learn([page], self.rules)), self.rules).extract(page)
        return scorer().score_json(self.label, self.body, lambda: rows)


def documents():
    folder = needs.shared("cells") / "json"
    return [
        LabelledDocument(
            json.loads(path.read_text(encoding="utf-8")),
            gzip.decompress(next(folder.glob(f"pages/{path.stem}.*")).read_bytes()),
        )
        for path in sorted(folder.glob("labels/*.json"))
    ]


def summary():
    return scorer().summary([each.figures() for each in documents()])
