"""A small relation with every datatype, for tests of loading, exporting and the dashboard."""

from uwm.config import load_settings

RULES = r"""
title title
number price = £{[\d,.]+}
number beds = {\d+} bed
string pcode = {[A-Z]{1,2}\d{1,2}}
boolean garden = "garden"
date free = from {\d{4}-\d\d-\d\d}
link link
"""
SETTINGS = """
[store]
url = "{url}"

[[relation]]
name = "flats"
rules = ["flats.rules"]
"""


def write_settings(folder, url="sqlite:///uwm.db", more=""):
    """Write settings for the relation `flats` into `folder`, and return them loaded."""
    (folder / "flats.rules").write_text(RULES, encoding="utf-8")
    (folder / "uwm.toml").write_text(SETTINGS.format(url=url) + more, encoding="utf-8")
    return load_settings(folder / "uwm.toml")


def flat(number, **values):
    """Return a row that its link identifies."""
    link = f"https://example.org/flats/{number}"
    return {"title": f"Flat {number}", "price": 250.0, "link": link} | values
