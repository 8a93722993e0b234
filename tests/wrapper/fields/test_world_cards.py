import pytest

from tests.support.cards.world import NAMED, world_templates
from tests.support.tables import scorer
from uwm.wrapper.fields import choose, read

# Their cells have neither a name nor a look that would tell them from others.
UNTOLD = {
    ("one employer's own openings", "company"),
    ("one employer's table", "company"),
    ("the company and its town in a subtitle", "company"),
    ("dollars and cents in spans, and a copy", "brand"),
    ("costs for the buyer", "location"),
    ("square metres before rooms", "location"),
    ("a table in each card", "title"),
    ("a table in each card", "company"),
}


@pytest.mark.parametrize("template", world_templates(), ids=lambda each: each.name)
def test_the_shipped_rules_read_cards_of_many_countries(template):
    page, regions, wanted = template.render()
    rows = read(regions, template.rules, choose(regions, template.rules, page).positions, page)
    for name in wanted[0]:
        true, given = ([row[name] for row in each] for each in (wanted, rows))
        if (template.name, name) in UNTOLD or (name == "title" and not any(true)):
            continue
        if name in (*NAMED, "title"):
            given = [t if scorer().same(t, g, 0.7) else g for t, g in zip(true, given, strict=True)]
        assert given == true, name
