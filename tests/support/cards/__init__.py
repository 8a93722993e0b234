"""Made-up result cards, in the styles of many kinds of site, with the values that they show.

Each `DOMAIN.txt` beside this file holds templates. `== name` starts one. `{title}` and the like are
filled in for each record, and a number is written after the pattern in `{price:1.234,56}`. In
`[[rare||usual]]` every third record takes the first part. A record should yield just those of its
domain's attributes that its template names. Templates and values are model-written.
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.cards.words import BLURBS, FIRMS, PEOPLE, PLACES, TITLES
from tests.support.layouts import site
from tests.support.listings import Specimen, domain_rules
from uwm.page import parse_page

URL = "https://site.example/search/"
_RECORDS = 9
_ATTRIBUTES = ("title", "link", "price", "salary", "rooms", "area", "year", "mileage")
_ATTRIBUTES += ("comments", "time")
_PRICES = {"property": (90_000, 900_000), "cars": (4_000, 60_000), "classifieds": (20, 1_500)}
CHOICE = re.compile(r"\[\[(.*?)(?:\|\|(.*?))?\]\]", re.DOTALL)


class Number(float):
    """A number that formats itself after an example: `1,234.56`, `1 234`, `1234,56` or `cents`.

    `/1000` gives it in thousands, and `/1000,` the same with a decimal comma.
    """

    def __format__(self, example):
        if example.startswith("/"):
            unit = int(example.strip("/,"))
            return f"{self / unit:g}".replace(".", "," if example.endswith(",") else ".")
        whole, cents = f"{float(self):,.2f}".split(".")
        if example == "cents":
            return cents
        group, mark = re.fullmatch(r"1(\D?)234(?:(\D)56)?", example or "1234").groups()
        return whole.replace(",", group) + (mark + cents if mark else "")


@dataclass(frozen=True)
class Template:
    """One site's way to write a record."""

    domain: str
    name: str
    template: str

    @property
    def rules(self):
        return domain_rules(self.domain)

    def render(self):
        """Return a page of such records as a Specimen, and the rows that they should give."""
        chance = random.Random(self.name)
        cards, rows = [], []
        for n, title in enumerate(chance.sample(TITLES[self.domain], _RECORDS)):
            template = CHOICE.sub(r"\1" if n % 3 == 1 else r"\2", self.template)
            values = values_of(self.domain, title, n, chance)
            cards.append(template.format(**values))
            values["link"] = URL.removesuffix("/search/") + values["link"]
            rows.append(
                {
                    name: values[name] if f"{{{name}" in template else None
                    for name in _ATTRIBUTES
                    if f"{{{name}" in self.template
                }
            )
        tag = "table" if self.template.startswith(("<tr", "<thead")) else "div"
        head = re.match(r"<thead.*?</thead>|", self.template, re.DOTALL)[0]
        body = "".join(card.removeprefix(head) for card in cards)
        page = parse_page(site(f"<{tag} id=list>{head}{body}</{tag}>"), URL)
        parent = page.root.find(".//*[@id='list']")
        nodes = [node for node in parent if node.tag != "thead"]
        size = len(nodes) // _RECORDS
        return Specimen(page, [nodes[n * size :][:size] for n in range(_RECORDS)], []), rows


def templates():
    """Return every template."""
    return [
        Template(path.stem, name, template.strip())
        for path in sorted(Path(__file__).parent.glob("*.txt"))
        for section in path.read_text(encoding="utf-8").split("== ")[1:]
        for name, _, template in [section.partition("\n")]
    ]


def values_of(domain, title, n, chance):
    low, high = _PRICES.get(domain, (8, 1_400))
    price = chance.randrange(low, high, 5 if low > 8 else 1)
    price += 0 if domain in _PRICES else chance.choice([0.99, 0.95, 0.49])
    salary, serial = chance.randrange(25_000, 90_000, 500), chance.randrange(10**5, 10**7)
    area, hour = chance.randrange(28, 190), chance.randrange(1, 10)
    numbers = {
        "price": price,
        "old": round(price * chance.uniform(1.08, 1.6)),
        "less": round(price * 0.9, 2),
        "part": round(price / 12, 2),
        "small": chance.randrange(2, 7) + 0.9,
        "metre": price // area,
        "fee": chance.randrange(900, 4_000),
        "salary": salary,
        "upper": salary + 12_000,
        "rooms": chance.randint(1, 5),
        "area": area,
        "plot": chance.randrange(200, 990),
        "year": chance.randint(2004, 2023),
        "mileage": chance.randrange(4_000, 190_000),
        "comments": chance.randrange(2, 90),
        "count": chance.randrange(100, 9_000),
        "few": chance.randint(2, 28),
    }
    return {name: Number(value) for name, value in numbers.items()} | {
        "n": n + 1,
        "id": serial,
        "title": title,
        "cut": f"{title[:16]}...",
        "link": f"/item/{serial}",
        "slug": re.sub(r"\W+", "-", title.lower()),
        "firm": (firm := chance.choice(FIRMS)),
        "firm_id": firm.lower().replace(" ", "-"),
        "person": (person := chance.choice(PEOPLE)),
        "person_id": person.lower().replace(" ", "_"),
        "people": ", ".join(chance.sample(PEOPLE, chance.randint(2, 4))),
        "place": chance.choice(PLACES),
        "blurb": " ".join(chance.sample(BLURBS, 2)),
        "line": chance.choice(BLURBS),
        "date": f"{chance.choice(['March', 'June', 'October'])} {chance.randint(1, 28)}",
        "time": f"{hour + 1}:{chance.choice(['00', '30'])}",
        "earlier": f"{hour}:00",
        "later": f"{hour + 3}:15",
    }
