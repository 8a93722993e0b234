"""The labelled API answers and pages with embedded lists that are kept beside the checkout."""

import gzip
import importlib.util
import json
from functools import cache
from typing import NamedTuple

from tests.support import needs
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper


@cache
def scorer():
    """Return the corpus's own score.py as a module."""
    spec = importlib.util.spec_from_file_location("cells", needs.shared("cells") / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class LabelledDocument(NamedTuple):
    label: dict
    body: bytes

    @property
    def url(self):
        return self.label["url"]

    @property
    def rules(self):
        name = scorer().RULE_SETS.get(self.label["domain"])
        return load_rules(name) if name else load_rules()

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
