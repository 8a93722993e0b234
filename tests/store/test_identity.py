"""Identity is pure logic, so these crawls need no database."""

import random
from dataclasses import replace

import pytest

from uwm.ontology import Datatype
from uwm.store.records.identity import Identity
from uwm.store.records.matching import match
from uwm.store.records.values import digest, storable_record

ATTRIBUTES = {
    "title": Datatype.TITLE,
    "price": Datatype.NUMBER,
    "image": Datatype.IMAGE,
    "text": Datatype.TEXT,
    "link": Datatype.LINK,
}


class Watcher:
    """Keeps one source's records in memory, and retires at once."""

    def __init__(self, **options):
        self.identity = Identity(ATTRIBUTES, **options)
        self.stored = {}

    def see(self, records):
        attributes = self.identity.attributes
        seen = [storable_record(record, attributes) for record in records]
        stored = {name: storable_record(old, attributes) for name, old in self.stored.items()}
        found = match("site", stored, seen, self.identity)
        self.identity = replace(self.identity, habits=found.habits)
        kept = {name: old for name, old in stored.items() if name not in found.absent}
        self.stored = kept | found.added | found.changed
        return len(found.added), len(found.changed), len(found.absent)


def page(pattern, prices, view=0):
    """Return a list of records, given as {id: price}, with links that a view has stamped."""
    return [
        {
            "title": f"Job {number}",
            "price": price,
            "link": pattern.format(
                id=number,
                n=place,
                view=f"v{view}",
                token=f"t{view}x{number}",
                session=digest(view),
                signature=digest(view, number),
            ),
        }
        for place, (number, price) in enumerate(prices.items(), 1)
    ]


PATTERNS = [
    "/job/{id}",
    "/job/{id}?position={n}&pageNum=0&refId={view}&trackingId={token}",
    "/job/{id}?nr={n}&zz={token}",
    "/clk?jk={id}&tk={view}&vjs=3",
    "/view?id={id}&position={n}",
    "/view?id={id}&nr={n}",
    "/view?sig={token}&x={id}",
    "/view?ref={id}&utm_source={view}",
    "/view?refId={id}&tk={token}",
    "/view?position={id}",
    "/dp/{id}/ref=sr_1_{n}?qid={view}",
    "/list#job-{id}",
    "/job/{id}#from={view}&n={n}",
    "/s/{session}/jobs/{id}",
    "/s/{view}/jobs/{id}",
    "/(S({session}))/jobs/{id}",
    "/jobs/{id};sid={session}",
    "/jobs;sid={session}/{id}",
    "/jobs/{id}/{signature}",
    "/{session}/view?id={id}&position={n}",
    "https://www{view}.example/jobs/{id}",
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_whatever_the_links_only_real_changes_show(pattern):
    for seed in range(12):
        chance, watcher = random.Random(seed), Watcher()
        prices = {number: chance.randrange(3) for number in range(1, 7)}
        assert watcher.see(page(pattern, prices)) == (6, 0, 0)
        for view in range(1, 8):
            added, changed, removed = expected = tuple(chance.randrange(2) for _ in range(3))
            gone, dearer = chance.sample(list(prices), 2)
            prices[dearer] += changed
            if removed and len(prices) > 3:
                del prices[gone]
            else:
                expected = (added, changed, 0)
            prices |= {6 + view: 0} if added else {}
            prices = dict(chance.sample(list(prices.items()), len(prices)))
            assert watcher.see(page(pattern, prices, view)) == expected, (seed, view)


@pytest.mark.parametrize("pattern", ["/view?id={id}", "/view?id={id}&position={n}"])
def test_a_record_with_old_values_under_a_new_id_is_new(pattern):
    watcher = Watcher()
    watcher.see(page(pattern, {1: 10, 2: 20, 3: 30}))
    relisted = page(pattern, {1: 10, 2: 20, 4: 30})
    relisted[2]["title"] = "Job 3"

    assert watcher.see(relisted) == (1, 0, 1)


def test_ids_in_the_query_tell_apart_records_that_look_alike():
    watcher = Watcher()
    alike = [{"title": "Garage", "link": f"/view?id={number}"} for number in range(4)]

    assert [watcher.see(alike[:3]), watcher.see(alike[1:])] == [(3, 0, 0), (1, 0, 1)]


def test_the_only_result_is_not_taken_for_the_one_before():
    watcher = Watcher()
    watcher.see(page("/view?id={id}", {1: 10}))

    assert watcher.see(page("/view?id={id}", {2: 20})) == (1, 0, 1)


def test_a_token_is_found_even_if_every_record_changes():
    watcher = Watcher()
    watcher.see(page("/post/{id}?zz={token}", {1: 10, 2: 20}, view=1))

    assert watcher.see(page("/post/{id}?zz={token}", {1: 11, 2: 21}, view=2)) == (0, 2, 0)


def test_an_update_keeps_the_link_that_subscribers_know():
    watcher = Watcher()
    watcher.see(page("/job/{id}?tk={view}", {1: 10}, view=1))
    watcher.see(page("/job/{id}?tk={view}", {1: 9}, view=2))

    assert [(each["price"], each["link"]) for each in watcher.stored.values()] == [
        (9, "/job/1?tk=v1")
    ]


def test_ignore_params_overrules_the_links():
    watcher = Watcher(ignore_params=["S_*"])
    watcher.see(page("/job/{id}?s_a={view}", {1: 10}, view=1))

    assert watcher.see(page("/job/{id}?s_a={view}", {1: 9}, view=2)) == (0, 1, 0)


@pytest.mark.parametrize("query", ["", "?position={n}", "?zz={view}"])
def test_one_link_may_cover_many_showings(query):
    def showings(view, *times):
        return [
            {"title": film, "price": time, "link": f"/{film}" + query.format(n=n, view=view)}
            for n, (film, time) in enumerate(times)
        ]

    watcher = Watcher()
    watcher.see(showings(1, ("a", 18), ("b", 18)))

    assert watcher.see(showings(2, ("b", 18), ("a", 20), ("a", 18))) == (1, 0, 0)
    assert watcher.see(showings(3, ("a", 18), ("b", 19), ("a", 20))) == (0, 1, 0)
    assert watcher.see(showings(4, ("b", 19), ("a", 20))) == (0, 0, 1)
    assert watcher.see(showings(5, ("b", 19), ("a", 22))) == (1, 0, 1)


def test_a_record_met_on_two_pages_is_one_record():
    first, second = page("/job/{id}?position={n}", {1: 10, 2: 20})
    moved = {**second, "link": "/job/2?position=3", "text": "just now", "image": "/2.jpg"}
    watcher = Watcher()

    assert watcher.see([first, second, moved]) == (2, 0, 0)
    assert watcher.see([second, moved, first]) == (0, 0, 0)


def test_without_a_link_the_values_are_the_identity():
    watcher = Watcher()
    watcher.see([{"price": 1, "text": "a"}, {"price": 2, "image": "/x"}])

    assert watcher.see([{"price": 2, "image": "/y"}, {"price": 1, "text": "b"}]) == (0, 1, 0)
    assert watcher.see([{"price": 3}, {"price": 1}]) == (1, 0, 1)


def test_records_with_nothing_but_text_stay_apart():
    assert Watcher().see([{"text": "a"}, {"text": "b"}, {"text": "a"}]) == (2, 0, 0)


def test_a_key_outranks_the_link_and_can_be_set_later():
    watcher = Watcher()
    watcher.see(page("/old/{id}", {1: 10, 2: 20}))
    watcher.identity = replace(watcher.identity, key=["title"])

    assert watcher.see(page("/old/{id}", {1: 10, 2: 20})) == (0, 0, 0)
    assert watcher.see(page("/new/{id}", {1: 10, 2: 25})) == (0, 2, 0)


def test_records_that_lack_the_key_stay_apart():
    assert Watcher(key=["title"]).see([{"link": "/1"}, {"link": "/2"}]) == (2, 0, 0)


def test_a_new_rule_updates_records_that_have_no_link():
    watcher = Watcher()
    watcher.see([{"price": 1}, {"price": 2}])
    watcher.identity = replace(watcher.identity, attributes=ATTRIBUTES | {"beds": Datatype.NUMBER})

    assert watcher.see([{"price": 1, "beds": 3}, {"price": 2}, {"price": 5}]) == (1, 1, 0)


def flats(link="/flats/{id}", title="Flat {id}", numbers=range(1, 9), **more):
    """Each value is a pattern for `format`, or a function of the flat's number."""

    def value(given, number):
        return given(number) if callable(given) else given and given.format(id=number)

    values = {"link": link, "title": title, "price": lambda number: 300 + number, **more}
    return [{name: value(given, number) for name, given in values.items()} for number in numbers]


def watching(records, **options):
    watcher = Watcher(**options)
    watcher.see(records)
    return watcher


MOVES = [
    ("/flats/{id}", "/to-rent/details/{id}"),
    ("/flats/{id}", "/homes/{id}"),
    ("/flats/{id}", "/flats/90{id}"),
    ("/view?id={id}", "/view?id=90{id}"),
    ("/view?id={id}", "/view?listing={id}"),
    ("/view?id={id}", "https://new.example/flat-{id}.html"),
    (lambda n: f"/flats/{'abcdefghij'[n]}-road", lambda n: f"/let/{'abcdefghij'[n]}-road/"),
    (None, "/flats/{id}"),
    ("/flats/{id}", None),
]


@pytest.mark.parametrize(("old", "new"), MOVES)
def test_records_follow_their_links_when_a_redesign_moves_them(old, new):
    watcher = watching(flats(old))
    ids = {record["title"]: name for name, record in watcher.stored.items()}
    moved = flats(new, numbers=range(2, 10))
    moved[0]["price"] = 1

    assert [watcher.see(moved), watcher.see(moved)] == [(1, 7, 1), (0, 0, 0)]
    for record in moved[:-1]:
        assert watcher.stored[ids[record["title"]]].items() >= record.items()


def test_a_move_is_followed_on_pages_that_its_first_crawl_did_not_reach():
    watcher = watching(flats())
    stored, watcher.stored = watcher.stored, dict(list(watcher.stored.items())[:6])
    watcher.see(flats("/to-rent/x/90{id}", numbers=range(1, 7)))
    watcher.stored = stored | watcher.stored

    assert watcher.see(flats("/to-rent/x/90{id}")) == (0, 2, 0)


def test_a_slug_changes_with_its_title():
    watcher, now = watching(flats("/flats/700{id}-flat")), flats("/flats/700{id}-flat")
    now[0] |= {"title": "Flat 1 with garden", "link": "/flats/7001-flat-with-garden"}

    assert watcher.see(now) == (0, 1, 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/flats/1", "/flats/77"),
        ("/flats/1/garage-1200", "/flats/77/garage-1200"),
        ("/london/garage", "/leeds/garage"),
        ("/flats/garage", "/flats/garage-2"),
        ("/s/{session}/flats/1", "/s/{session}/flats/77"),
    ],
)
def test_a_look_alike_with_another_id_is_another_record(old, new):
    def view(link, session):
        others = flats(
            old.replace("1", "{id}", 1).replace("{session}", session), numbers=range(2, 9)
        )
        others = [
            each | {"link": each["link"].replace("garage", each["title"][-1] * 2)}
            for each in others
        ]
        return [*others, {"title": "Garage", "price": 50, "link": link.format(session=session)}]

    watcher = watching(view(old, digest(1)))

    assert watcher.see(view(new, digest(2))) == (1, 0, 1)
    assert watcher.see([*view(old, digest(3)), view(new, digest(3))[-1]]) == (1, 0, 0)


@pytest.mark.parametrize("link", [None, "/contact"])
def test_a_record_with_no_link_of_its_own_changes_its_price(link):
    watcher, now = watching(flats(link)), flats(link, numbers=range(1, 10))
    now[0]["price"] = 1
    del now[1]

    assert watcher.see(now) == (1, 1, 1)


def test_namesakes_with_no_link_are_not_taken_for_each_other():
    watcher = watching(flats(None, "Studio", text="Road {id}, " + "x"))

    assert watcher.see(flats(None, "Studio", range(2, 10), text="Road {id}, x")) == (1, 0, 1)


def test_with_no_link_a_record_of_the_same_title_and_little_else_is_another():
    watcher, now = watching(flats(None, image="/{id}.jpg")), flats(None, image="/{id}.jpg")
    now[0] |= {"price": 900, "image": "/77.jpg"}

    assert watcher.see(now) == (1, 0, 1)


@pytest.mark.parametrize("link", [None, "/contact", "/flats/{id}"])
@pytest.mark.parametrize("text", [None, "About flat {id}"])
@pytest.mark.parametrize(
    "correction", [{"price": lambda number: number * 1000}, {"title": "Mill Lane {id}"}]
)
def test_a_corrected_attribute_keeps_the_records(link, text, correction):
    watcher = watching(flats(link, text=text))

    assert watcher.see(flats(link, text=text, **correction)) == (0, 8, 0)


@pytest.mark.parametrize("link", [None, "/flats/{id}"])
def test_an_added_attribute_keeps_the_records_whenever_it_is_filled_in(link):
    watcher = watching(flats(link))
    attributes = ATTRIBUTES | {"location": Datatype.STRING}
    watcher.identity = replace(watcher.identity, attributes=attributes, added={"location"})

    assert watcher.see(flats(link, location=lambda n: "Leeds" if n < 4 else None)) == (0, 3, 0)
    assert watcher.see(flats(link, location="Leeds")) == (0, 5, 0)


@pytest.mark.parametrize("link", [None, "/flats/{id}", "/flats/{id}?z={id}"])
@pytest.mark.parametrize(
    "titles",
    [
        [
            "Flat {id} just now",
            "Flat {id} 59 mins ago",
            "Flat {id} an hour ago",
            "Flat {id} yesterday",
        ],
        ["Flat {id} (3h ago)", "Flat {id} (2 days ago)", "Flat {id}"],
        ["vor 1 Stunde · Haus {id}", "vor 3 Tagen · Haus {id}", "gestern · Haus {id}"],
        ["Piso {id}, hace 5 minutos", "Piso {id}, hace 2 horas"],
        ["部屋{id} 3時間前", "部屋{id} 1 日前"],
        ["Flat {id} (listed 2 hours ago) to let", "Flat {id} (listed yesterday) to let"],
        ["Flat {id}, Mill Lanejust now", "Flat {id}, Mill Lanean hour ago"],
        ["Flat {id} 1 hour 5 minutes ago", "Flat {id} 2 Days Ago"],
        ["Flat {id} · 45m", "Flat {id} · 3h", "Flat {id} · 1d"],
        ["Haus {id} Heute, 10:15", "Haus {id} Gestern, 10:15"],
        ["Lot {id} ends in 3 hours", "Lot {id} ends in 5 minutes"],
    ],
    ids=lambda titles: titles[0],
)
def test_a_relative_time_in_a_title_is_no_change(link, titles):
    watcher = watching(flats(link, titles[0]))

    assert {watcher.see(flats(link, title)) for title in titles[1:]} == {(0, 0, 0)}
    assert watcher.see(flats(link, titles[-1], price=lambda n: 300 + n * (n > 1))) == (0, 1, 0)


def test_other_numbers_in_a_title_are_a_change():
    watcher = watching(flats(title="Flat {id}, for 6 months"))

    assert watcher.see(flats(title="Flat {id}, for 12 months")) == (0, 8, 0)


@pytest.mark.parametrize(
    "pattern",
    [
        "https://cdn.example/{name}.jpg?Expires={view}&Signature={token}",
        "https://cdn.example/{name}.jpg?s={token}",
        "https://cdn.example/{name}.jpg?t=17000{view}",
        "https://cdn.example/{token}/300x200/{name}.jpg",
        "https://cdn.example/get?file={name}&k={token}",
        "https://img{mirror}.cdn.example/{name}.jpg",
        "https://{letter}.cdn.example/{name}.jpg",
        "https://pictures-{letter}.example/{name}.jpg",
    ],
)
def test_a_picture_changes_only_if_it_is_another(pattern):
    def view(number, replaced=0):
        def picture(flat):
            mirror, name = (flat * number) % 3, flat + 50 * (flat == replaced)
            parts = {"token": digest(flat, number), "mirror": mirror, "letter": "abc"[mirror]}
            return pattern.format(name=name, view=number, **parts)

        return flats(image=picture)

    watcher = watching(view(1))

    assert [watcher.see(each) for each in (view(2), view(3, 4))] == [(0, 0, 0), (0, 1, 0)]


@pytest.mark.parametrize("pattern", ["/{id}.jpg?v=", "/{id}/", "/{id}/a7f3c9e1b2d"])
def test_a_picture_s_new_version_is_a_change(pattern):
    watcher = watching(flats(image=pattern + "1"))
    now = flats(image=pattern + "2")[:2] + flats(image=pattern + "1")[2:]

    assert watcher.see(now) == (0, 2, 0)


@pytest.mark.parametrize(
    "copy",
    [
        {"title": "Featured: Flat {id}"},
        {"title": "Flat {id} (Sponsored)", "price": None},
        {"title": "Top-Anzeige | Flat {id}"},
        {"title": "Premium Flat {id}"},
        {"title": "Featured: Flat {id}", "link": "/flats/{id}?from=featured"},
        {"title": "Featured: Flat {id}", "link": "/featured/{id}"},
        {"link": lambda number: f"/click?ad={random.getrandbits(64):x}"},
        {"title": "[Anzeige] Flat {id}", "link": lambda number: f"/go/{digest(number)}/x"},
        {"link": None},
    ],
)
def test_a_promoted_copy_is_no_record_of_its_own(copy):
    watcher = Watcher()

    assert watcher.see(flats(numbers=[1], **copy) + flats()) == (8, 0, 0)
    assert watcher.see(flats(numbers=[2, 3], **copy) + flats()) == (0, 0, 0)
    assert watcher.see(flats(numbers=[1], **copy) + flats()[1:]) == (0, 0, 0)
    cheaper = {"price": lambda number: 300 + number * (number != 2)}
    assert watcher.see(flats(numbers=[2], **cheaper | copy) + flats(**cheaper)) == (0, 1, 0)
    assert sorted(each["link"] for each in watcher.stored.values()) == [f["link"] for f in flats()]


def test_a_sponsored_record_with_no_original_is_one_record():
    def view(number):
        return flats() + flats(lambda n: f"/click?ad={digest(n, number)}", numbers=[20, 21])

    watcher = watching(view(1))

    assert [watcher.see(view(2)), watcher.see(view(3))] == [(0, 0, 0)] * 2


def test_a_lone_advert_under_a_new_token_is_the_same_record():
    def view(number):
        return flats() + flats(f"/click?ad={digest(number)}", numbers=[20])

    assert watching(view(1)).see(view(2)) == (0, 0, 0)


def test_an_advert_with_a_new_picture_waits_until_its_namesake_is_met_or_gone():
    first, *others = flats(image="/{id}.jpg")
    advert = first | {"link": "/click?ad=7", "image": "/77.jpg"}
    watcher = watching([first, *others])

    assert [watcher.see([advert, *others]) for _ in range(2)] == [(0, 0, 1), (1, 0, 0)]


def test_ids_are_those_of_the_first_release():
    assert list(watching(flats("/view?id={id}", numbers=[1])).stored) == [
        "dc007a32ab612b7d3e2c6e61"
    ]


@pytest.mark.parametrize("titles", ["Studio", "Flat {id}", None])
@pytest.mark.parametrize(
    ("text", "is_same"),
    [("12 Mill Lane, £1,250", True), ("7 High Street, £1,250", False)],
)
def test_with_no_link_the_text_tells_a_new_price_from_a_new_record(titles, text, is_same):
    def view(**first):
        records = flats(None, titles, text="{id} Kiln Walk", beds=lambda number: number)
        return [records[0] | first, *records[1:]]

    watcher = Watcher()
    watcher.identity = Identity(ATTRIBUTES | {"beds": Datatype.NUMBER})
    watcher.see(view(price=1300, text="12 Mill Lane, £1,300"))

    assert watcher.see(view(price=1250, text=text)) == ((0, 1, 0) if is_same else (1, 0, 1))


def test_with_no_link_or_title_a_string_names_the_record():
    watcher = Watcher()
    watcher.identity = Identity(ATTRIBUTES | {"ref": Datatype.STRING})
    watcher.see(flats(None, None, ref="R{id}"))

    assert watcher.see(flats(None, None, ref="R{id}", price=lambda n: 300 + n * (n > 1))) == (
        0,
        1,
        0,
    )


@pytest.mark.parametrize(("image", "added"), [("/{id}.jpg", 0), ("/no-photo.png", 1)])
def test_an_advert_with_another_price_is_a_copy_only_if_its_picture_says_so(image, added):
    advert = flats("/click?ad=7", numbers=[1], image=image, price=lambda _: 5)

    assert watching(flats(image=image)).see(advert + flats(image=image)) == (added, 0, 0)


@pytest.mark.parametrize("link", [None, "/flats/{id}"])
@pytest.mark.parametrize("counter", ["{} views", "(bids: {})", "{} klst. síðan"])
def test_a_counter_in_the_titles_is_known_once_it_has_moved_twice(link, counter):
    def view(count, first="Flat 1"):
        def title(number):
            return (
                f"{first if number == 1 else f'Flat {number}'} - {counter.format(count + number)}"
            )

        return flats(link, title)

    watcher = watching(view(10))

    assert [watcher.see(view(count)) for count in (20, 30, 40)] == [(0, 8, 0), (0, 0, 0), (0, 0, 0)]
    assert watcher.see(view(50, "Flat 1 with garden")) == ((0, 1, 0) if link else (1, 0, 1))


def test_an_empty_crawl_does_not_put_off_learning_a_counter():
    watcher = watching(flats(title="Flat {id} (1 view)"))
    watcher.see(flats(title="Flat {id} (2 views)"))
    kept = watcher.stored
    watcher.see([])
    watcher.stored = kept

    assert watcher.see(flats(title="Flat {id} (3 views)")) == (0, 0, 0)


def test_a_sum_of_money_in_the_titles_is_never_a_counter():
    watcher = watching(flats(title="Flat {id}, £1 a night"))

    for price in 2, 3, 4:
        assert watcher.see(flats(title=f"Flat {{id}}, £{price} a night")) == (0, 8, 0)


def test_a_session_that_only_some_views_have_is_no_change():
    watcher = watching(flats("/(X(1)S(lit3py55t21z5v55))/flats/{id}"))

    assert watcher.see(flats()) == (0, 0, 0)


def test_an_advert_with_an_unknown_label_is_a_copy_if_it_has_the_picture():
    advert = flats("https://ads.example/click?ad=7", "Ad Flat {id}", [1], image="/{id}.jpg")

    assert Watcher().see(advert + flats(image="/{id}.jpg")) == (8, 0, 0)


def test_a_longer_title_under_a_common_link_is_another_record():
    garages = [
        {"title": title, "price": 5, "link": "/contact"} for title in ("Garage", "Large Garage")
    ]

    assert Watcher().see(garages + flats("/contact")) == (10, 0, 0)


OTHER_LOOKS = [{"text": "Flat 1, High Street"}, {"image": "/77.jpg"}]


@pytest.mark.parametrize("looks", OTHER_LOOKS)
@pytest.mark.parametrize("link", ["/new-homes/details/77", "https://agent.example/?p=77", None])
def test_a_look_alike_under_an_unusual_link_is_no_copy_if_it_shows_another_flat(link, looks):
    listed = flats(text="Flat {id}, Mill Lane", image="/{id}.jpg" if "image" in looks else None)

    assert watching(listed).see([*listed, listed[0] | looks | {"link": link}]) == (1, 0, 0)


@pytest.mark.parametrize("looks", OTHER_LOOKS)
@pytest.mark.parametrize("link", [None, "/contact"])
def test_with_no_link_the_text_or_picture_tells_equal_values_apart(link, looks):
    first, *others = flats(link, text="Flat {id}, Mill Lane", image="/{id}.jpg")
    twin, watcher = first | looks, watching([first, *others])

    assert watcher.see([twin, first, *others]) == (1, 0, 0)
    assert watcher.see([first, twin, twin, *others]) == (0, 0, 0)
    third = first | ({"image": "/78.jpg"} if "image" in looks else {"text": "Flat 1, Kiln Walk"})
    assert watcher.see([first, third, *others]) == (1, 0, 1)
    assert watcher.see([first, third | {"price": 5}, *others]) == (0, 1, 0)
    assert watcher.see([third | {"price": 5}, *others]) == (0, 0, 1)


def test_with_no_link_and_one_title_the_text_says_whose_price_has_changed():
    def view(*prices):
        return [
            {"title": "Studio", "price": price, "text": f"Studio, {number} Mill Lane, £{price:,}"}
            for number, price in enumerate(prices, 11)
        ]

    assert watching(view(1000, 1100, 1200, 1300)).see(view(950, 1100, 1250, 1300)) == (0, 2, 0)


def test_links_that_move_and_move_back_are_followed_both_times():
    watcher = watching(flats())

    assert [watcher.see(flats("/homes/{id}")), watcher.see(flats())] == [(0, 8, 0)] * 2
    assert [watcher.see(flats("/homes/{id}")), watcher.see(flats())] == [(0, 0, 0)] * 2


def test_with_no_link_a_record_that_is_met_twice_may_have_two_ages():
    def view(age):
        return flats(None, f"Flat {{id}} {age} ago", image="/{id}.jpg")

    assert Watcher().see(view("59 minutes") + view("1 hour")[:2]) == (8, 0, 0)


def test_a_record_that_shows_only_under_an_unusual_link_still_changes_its_price():
    listed = flats(image="/{id}.jpg")
    watcher, premium = watching(listed), listed[0] | {"link": "/premium/homes/1"}

    assert watcher.see([premium, *listed[1:]]) == (0, 0, 0)
    assert watcher.see([premium | {"price": 5}, *listed[1:]]) == (0, 1, 0)


@pytest.mark.parametrize(("link", "image"), [("/let/{id}", None), ("/let/90{id}", "/{id}.jpg")])
def test_a_redesign_may_move_the_links_and_reword_the_titles_at_once(link, image):
    watcher = watching(flats(image=image))

    assert watcher.see(flats(link, "Apartment in Mill Lane", image=image)) == (0, 8, 0)


def test_a_move_that_takes_two_crawls_to_see_is_no_habit():
    watcher, moved = watching(flats()), flats("/let/flat-{id}.html")
    stored = watcher.stored
    watcher.see(moved[:3])
    watcher.stored = stored | watcher.stored

    assert watcher.see(moved) == (0, 5, 0)


def test_a_link_with_another_year_in_it_is_another_record():
    def car(year, model):
        return {"title": f"Car {model}", "price": year, "link": f"/cars/{year}/{model}00/"}

    others = [car(year, model) for model, year in enumerate([2023, 2024] * 5, 11)]

    assert watching([car(2023, 27), *others]).see([car(2024, 27), *others]) == (1, 0, 1)


@pytest.mark.parametrize("link", [None, "/contact"])
def test_with_no_link_a_number_in_the_text_tells_equal_values_apart(link):
    def view(views, *houses):
        texts = [f"Garage, {house} Mill Lane, {views + house} views" for house in houses]
        garages = [{"title": "Garage", "price": 50, "link": link, "text": text} for text in texts]
        return garages + flats(link)

    watcher = Watcher()

    assert watcher.see(view(100, 12, 14, 16)) == (11, 0, 0)
    assert watcher.see(view(200, 16, 14, 12)) == (0, 0, 0)
    assert watcher.see(view(300, 12, 16)) == (0, 0, 1)
    assert not any("14 Mill" in (each["text"] or "") for each in watcher.stored.values())


@pytest.mark.parametrize(("pages", "records"), [(1, 8), (3, 3)])
def test_rows_under_one_link_are_showings_if_no_repeat_explains_them(pages, records):
    def view(seats):
        times = {"a": [14, 17, 20], "b": [15, 18, 21], "c": [16, 19]}
        return [
            {"title": film, "link": f"/{film}", "text": f"{film} at {time}:00, {seats} seats"}
            for film in times
            for time in times[film]
        ]

    watcher = Watcher(pages=pages)

    assert [watcher.see(view(90)), watcher.see(view(80))] == [(records, 0, 0), (0, 0, 0)]


def test_a_look_alike_that_comes_with_a_new_attribute_takes_no_record_s_place():
    first, second = ({"title": "Poems", "text": f"Poems, {press}"} for press in ("Kiln", "Quay"))
    watcher = watching([first])
    [record_id] = watcher.stored
    watcher.identity = Identity(ATTRIBUTES | {"seller": Datatype.STRING}, added={"seller"})

    assert watcher.see([second | {"seller": "Quay"}, first | {"seller": "Kiln"}]) == (1, 1, 0)
    assert watcher.stored[record_id]["seller"] == "Kiln"


def test_hundreds_of_look_alikes_outlast_a_counter_in_their_texts():
    def view(views):
        texts = (f"{house} Mill Lane, {views} views" for house in range(300))
        return [{"title": "Garage", "price": 50, "text": text} for text in texts]

    assert watching(view(1000)).see(view(2000)) == (0, 0, 0)
