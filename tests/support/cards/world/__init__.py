"""Made-up result cards from many countries, for the shipped rule sets.

Each `RULES.txt` beside this file holds templates for that rule set, written as in the folder above.
`== name | address | language | currency` starts one, and its language picks its words from
`words.toml`. A record should yield the attributes that its template names, and no others.
Templates and words are model-written.
"""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

from tests.support.cards import CHOICE, values_of
from tests.support.layouts import site
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper.fields import Region

NUMBERS = ("price", "salary", "beds", "area", "year", "mileage")
NAMED = ("location", "company", "seller", "brand")

_FOLDER = Path(__file__).parent
_WORDS = tomllib.loads((_FOLDER / "words.toml").read_text(encoding="utf-8"))
_DOMAINS = {"real-estate": "property"}
_RECORDS = 9


@dataclass(frozen=True)
class WorldTemplate:
    """One site's way to write a record."""

    rule_set: str
    name: str
    host: str
    language: str
    currency: str
    template: str

    @property
    def rules(self):
        return load_rules(self.rule_set)

    def render(self):
        """Return a page of such records, their regions, and the rows that they should give."""
        chance = random.Random(self.name)
        names = [r.name for r in self.rules if r.name in ("title", *NUMBERS, *NAMED)]
        cards, rows = [], []
        for n in range(_RECORDS):
            template = CHOICE.sub(r"\1" if n % 3 == 1 else r"\2", self.template)
            values = self._values(n, chance)
            cards.append(template.format(**values))
            row = {name: values[name] if f"{{{name}" in template else None for name in names}
            money = "salary" if "salary" in row else "price"
            rows.append(row | {f"{money}_currency": row[money] and self.currency})
        tag = "table" if self.template.startswith(("<tr", "<thead")) else "div"
        head = "".join(self.template.rpartition("</thead>")[:2])
        body = "".join(card.removeprefix(head) for card in cards)
        html = site(f"<{tag} id=list>{head}{body}</{tag}>")
        html = html.replace("<html", f'<html lang="{self.language}"', 1)
        page = parse_page(html, f"https://{self.host}/search")
        records = page.root.xpath("//*[@id='list']/*[not(self::thead)]")
        return page, [Region.of(each) for each in records], rows

    def _values(self, n, chance):
        words = _WORDS["en"] | _WORDS.get(self.language.partition("-")[0], {})
        words |= _WORDS.get(self.language, {})
        titles = words[self.rule_set].split("; ")
        domain = _DOMAINS.get(self.rule_set, self.rule_set)
        values = values_of(domain, titles[n % len(titles)], n, chance)
        if "56}" not in self.template:
            values["price"] = type(values["price"])(int(values["price"]))
        for name in ("price", "mileage"):
            if f"{{{name}:/" in self.template:
                # No one writes a sum in millions to the last digit.
                step = 10_000 if values[name] > 100_000 else 1000
                values[name] = type(values[name])(round(values[name] / step) * step)
        place, firm, maker = (
            chance.choice(words[k].split("; ")) for k in ("places", "firms", "brands")
        )
        named = {"location": place, "company": firm, "seller": firm, "brand": maker}
        return values | named | {"beds": values["rooms"], "other": firm, "town": place}


def world_templates():
    """Return every template."""
    return [
        WorldTemplate(path.stem, *head.split(" | "), template.strip())
        for path in sorted(_FOLDER.glob("*.txt"))
        for section in path.read_text(encoding="utf-8").split("== ")[1:]
        for head, _, template in [section.partition("\n")]
    ]
