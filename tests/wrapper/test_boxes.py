"""The boxed view of a JSON list. That of HTML is tested with `uwm explain` and the columns."""

import json

import lxml.html

from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper import learn
from uwm.wrapper.boxes import box_page

JOBS = [
    {"location": {"name": town}, "title": title, "team": team, "url": f"/jobs/{number}"}
    for number, (town, title, team) in enumerate(
        [
            ("Leeds", "Night nurse", "Wards"),
            ("York", "Head chef", "Food"),
            ("Hull", "Porter", "Yard"),
        ]
    )
]


def test_each_value_stands_by_its_key_and_is_boxed_as_what_the_table_has():
    page = parse_page(json.dumps({"jobs": JOBS}), "https://clinic.example/api")
    wrapper = learn([page], load_rules("jobs"))
    columns = wrapper.columns(page)
    boxed = box_page(page, wrapper, columns=columns, link=lambda c, at: f"/pick/{c.name}/{at}")
    second = lxml.html.fromstring(boxed).xpath("//*[@data-uwm-record]")[1]
    boxes = {
        e.get("data-uwm-field"): list(e.itertext()) for e in second.xpath(".//*[@data-uwm-field]")
    }
    assert boxes == {
        "location": ["name", "York"],
        "title": ["title", "Head chef"],
        "link": ["url", "/jobs/1"],
    }
    assert second.xpath("string(.//a[@href='/pick/team/1'])") == "Food"
