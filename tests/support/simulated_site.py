"""A lettings site whose true listings are known, with a seeded mix of habits and events."""

import random
from dataclasses import dataclass, replace
from html import escape
from urllib.parse import parse_qs, urlsplit

from tests.support.site import Response
from tests.support.watching import framed

LINKS = {
    "plain": "{path}",
    "session in the path": "/s/{session}{path}",
    "ASP.NET session": "/(S({session})){path}",
    "session after a semicolon": "{path};sid={session}",
    "per-view parameters": "{path}?nr={place}&zz={token}",
    "no links": None,
}
# Each of these may start or stop at any time.
HABITS = [
    "relative times",
    "signed images",
    "rotating image hosts",
    "featured copies",
    "sponsored copies",
    "shuffled",
    "shuffled ties",
    "view counters",
    "endless next link",
]
PER_PAGE = 10

_PATHS = ["/flats/{id}", "/to-rent/details/{id}", "/homes/{id}", "/property/flat-{id}.html"]
_KINDS = ["Bright flat", "Garden flat", "Maisonette", "Top-floor flat", "Terraced house", "Loft"]
_STREETS = ["Mill Lane", "Abbey Road", "Quay Street", "Orchard Close", "Kiln Walk", "Tower Hill"]
_TIMES = ["just now", "12 minutes ago", "an hour ago", "3 hours ago", "yesterday", "2 days ago"]
_LAYOUTS = [
    (
        '<div class="results">{}</div>',
        '<div class="card">{image}<h3>{title}</h3><span class="rent">{price}</span> '
        '<span class="size">{beds}</span></div>',
    ),
    (
        '<ul id="homes">{}</ul>',
        '<li class="home"><figure>{image}</figure><div><h2>{title}</h2><p class="facts">'
        '<em>{beds}</em></p><p class="cost"><b>{price}</b></p></div></li>',
    ),
    (
        '<table class="list"><tr><th>Photo<th>Property<th>Rent<th>Size</tr>{}</table>',
        "<tr><td>{image}</td><td>{title}</td><td>{price}</td><td>{beds}</td></tr>",
    ),
]
_OUTAGES = {
    "403": Response("Forbidden", 403),
    "503": Response("Service unavailable", 503),
    "challenge": framed("<p>Please verify that you are a human.</p>", "Just a moment..."),
    "back soon": framed("<p>We are making some improvements.</p>", "Back soon"),
}


@dataclass(frozen=True)
class Flat:
    id: int
    title: str
    price: int | None
    beds: int
    picture: int = 1


class SimulatedSite:
    """Call `step` between crawls. `flats` is the truth, and `served` what a crawl was shown."""

    def __init__(self, site, seed, links=None, habits=None):
        self._chance = chance = random.Random(seed)
        self._noise = random.Random(f"noise {seed}")
        self.links = links or list(LINKS)[seed % len(LINKS)]
        self.habits = {h for h in HABITS if chance.random() < 0.3} if habits is None else {*habits}
        self.flats = {}
        self.served = set()
        self.outage = None
        self.events = []
        """What the last step did."""
        self.url = site.url("/flats")
        self._path, self._layout = _PATHS[0], chance.randrange(len(_LAYOUTS))
        self._steps = 0
        self._ids = iter(range(4100, 10**6, 7))
        self._numbers = iter(range(1, 10**6))
        for _ in range(30):
            self._add()
        self._begin_crawl()
        site.routes["/flats"] = self._answer

    @property
    def has_links(self):
        return LINKS[self.links] is not None

    @property
    def is_shuffled(self):
        return not self.habits.isdisjoint(["shuffled", "shuffled ties"])

    def path(self, flat):
        return self._path.format(id=flat.id) if self.has_links else None

    def step(self):
        """Let some things happen, in truth or only in appearance."""
        self.events, self.outage = [], None
        self._steps += 1
        chances = {
            self._add: 0.5 if len(self.flats) < 34 else 0.1,
            self._remove: 0.4 if len(self.flats) > 14 else 0,
            self._change_price: 0.6,
            self._withhold_price: 0.08,
            self._change_picture: 0.1,
            self._add_look_alike: 0.1 * self.has_links,
            self._replace_by_look_alike: 0.1 * self.has_links,
            self._shrink: 0.02 if len(self.flats) > 27 else 0,
            self._redesign: 0.04,
            self._move_links: 0.02,
            self._toggle_habit: 0.1,
            self._break_down: 0.08,
        }
        for event, chance in chances.items():
            if self._chance.random() < chance:
                self.events.append(event() or event.__name__.strip("_").replace("_", " "))
        self._begin_crawl()

    def _any(self):
        return self._chance.choice(list(self.flats.values()))

    def _put(self, flat):
        self.flats[flat.id] = flat

    def _add(self):
        chance = self._chance
        title = f"{chance.choice(_KINDS)} at {next(self._numbers)} {chance.choice(_STREETS)}"
        self._put(
            Flat(next(self._ids), title, chance.randrange(400, 900, 25), chance.randint(1, 4))
        )

    def _remove(self):
        del self.flats[self._any().id]

    def _change_price(self):
        self._put(replace(self._any(), price=self._chance.randrange(400, 900, 25)))

    def _withhold_price(self):
        self._put(replace(self._any(), price=None))

    def _change_picture(self):
        flat = self._any()
        self._put(replace(flat, picture=flat.picture + 1))

    def _add_look_alike(self):
        self._put(replace(self._any(), id=next(self._ids)))

    def _replace_by_look_alike(self):
        self._put(replace(self.flats.pop(self._any().id), id=next(self._ids)))

    def _shrink(self):
        for _ in range(12):
            self._remove()

    def _redesign(self):
        self._layout = (self._layout + self._chance.randint(1, 2)) % len(_LAYOUTS)
        if self._chance.random() < 0.4:
            self._move_links()
            return "redesign, move links"
        return None

    def _move_links(self):
        self._path = self._chance.choice([path for path in _PATHS if path != self._path])

    def _toggle_habit(self):
        habit = self._chance.choice(sorted(self.habits) * 2 + HABITS)
        self.habits ^= {habit}
        return f"{'start' if habit in self.habits else 'stop'} {habit}"

    def _break_down(self):
        self.outage = self._chance.choice([*_OUTAGES, "page 2 fails", "suggestions"])
        return self.outage

    def _begin_crawl(self):
        self.served, self._pages_served, self._session = set(), set(), self._token()

    def _token(self):
        return f"{self._noise.getrandbits(96):024x}"

    def _answer(self, request):
        number = int(parse_qs(urlsplit(request.path).query).get("page", [1])[0])
        if self.outage in _OUTAGES:
            return _OUTAGES[self.outage]
        if self.outage == "page 2 fails" and number == 2:
            return _OUTAGES["503"]
        if self.outage == "suggestions":
            others = [Flat(n, f"Cottage at {n} Far Away Road", 700 + n, 2) for n in range(1, 5)]
            notice = "<p>No properties found.</p><h2>You may also like</h2>"
            return framed(notice + self._list(map(self._record, others)))
        return self._page(number)

    def _page(self, number):
        flats = list(self.flats.values())
        if self.is_shuffled:
            self._noise.shuffle(flats)
        if "shuffled" not in self.habits:
            flats.sort(key=lambda flat: (flat.price is None, flat.price or 0))
        shown = flats[(number - 1) * PER_PAGE : number * PER_PAGE]
        if number not in self._pages_served:
            self.served.update(flat.id for flat in shown)
        self._pages_served.add(number)
        records = [self._record(flat, place) for place, flat in enumerate(shown, 1)]
        if "featured copies" in self.habits and number == 1 and self._noise.random() < 0.7:
            records.insert(0, self._record(self._noise.choice(flats), label="Featured: "))
        if "sponsored copies" in self.habits and shown and self._noise.random() < 0.5:
            advert = self._record(self._noise.choice(flats), href=f"/click?ad={self._token()}")
            records.insert(self._noise.randrange(len(records)), advert)
        goes_on = number * PER_PAGE < len(flats) or "endless next link" in self.habits
        pager = f'<p><a rel="next" href="/flats?page={number + 1}">Next</a></p>' if goes_on else ""
        return framed(self._list(records) + pager)

    def _list(self, records):
        return _LAYOUTS[self._layout][0].format("".join(records))

    def _record(self, flat, place=0, label="", href=None):
        title = label + flat.title
        if "view counters" in self.habits:
            title += f" ({self._steps * (1 + flat.id % 5) + 2} views)"
        if "relative times" in self.habits:
            title += f" <small>{self._noise.choice(_TIMES)}</small>"
        if self.has_links:
            parts = {"session": self._session, "token": self._token(), "place": place}
            href = href or LINKS[self.links].format(path=self.path(flat), **parts)
            title = f'<a href="{escape(href)}">{title}</a>'
        mirror = self._noise.randint(1, 3) if "rotating image hosts" in self.habits else 1
        image = f"https://img{mirror}.cdn.example/photos/{flat.id}-{flat.picture}.jpg"
        if "signed images" in self.habits:
            image += f"?e={self._noise.randrange(10**9)}&s={self._token()}"
        return _LAYOUTS[self._layout][1].format(
            title=title,
            image=f'<img src="{escape(image)}" alt="">',
            price=f"£{flat.price} pcm" if flat.price else "Price on application",
            beds=f"{flat.beds} bed",
        )
