"""Lists in JSON: the scores on the shared documents, and CPU time against hand-written code.

Run: python -m benchmarks.json_lists [--rounds N] [--records N]
"""

import argparse
import json
import time
from functools import partial
from unittest.mock import patch

from tests.support.documents import documents, summary
from tests.support.listings import listings
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper import learn, learner, parse_wrapper
from uwm.wrapper.json.learning import JsonChoice

URL = "https://shop.example/api/search"


def catalogue(count):
    """Return an answer with short records, in which decoding is the smallest share of the work."""
    products = [
        {
            "id": number,
            "title": f"Oak desk lamp number {number} in brass",
            "url": f"/p/{number}",
            "price": {"amount": 10 + number / 4, "currency": "GBP"},
            "brand": f"Maker {number % 20}",
            "image": f"https://cdn.example/{number}.jpg",
            "description": f"A fine example of its kind, number {number}, and ready to go today.",
            "rating": 4.5,
            "tags": ["home", "light"],
        }
        for number in range(count)
    ]
    return json.dumps({"total": count, "results": products}).encode()


def read_by_hand(body):
    """Do what a callback written for this one API would. It cleans nothing and has no booleans."""
    return [
        {
            "title": each["title"],
            "link": "https://shop.example" + each["url"],
            "price": float(each["price"]["amount"]),
            "price_currency": each["price"]["currency"],
            "brand": each["brand"],
            "image": each["image"],
            "text": " ".join([each["title"], each["brand"], each["description"], *each["tags"]]),
        }
        for each in json.loads(body)["results"]
    ]


def quickest(rounds, *jobs):
    """Return each job's least CPU time. The jobs take turns, so that load weighs on all alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            start = time.process_time()
            job()
            own.append(time.process_time() - start)
    return [min(own) for own in times]


def growth(rounds, most):
    rules = load_rules("products")
    for count in (most // 100, most // 10, most):
        body = catalogue(count)
        stored = parse_wrapper(str(learn([body], rules, URL)), rules)
        assert len(stored.extract(body, URL)) == count
        by_hand, running, learning = quickest(
            rounds,
            partial(read_by_hand, body),
            partial(stored.extract, body, URL),
            partial(learn, [body], rules, URL),
        )
        print(
            f"{count:7,} records: learning {learning:6.3f} s, stored wrapper {running:6.3f} s, "
            f"{running / by_hand:.2f}x the hand-written loop"
        )


def shared_answers(rounds):
    decoding = running = 0
    for each in documents():
        if parse_page(each.body).data is not None:
            stored = learn([each.body], each.rules, each.url)
            jobs = partial(json.loads, each.body), partial(stored.extract, each.body, each.url)
            times = quickest(rounds, *jobs)
            decoding, running = decoding + times[0], running + times[1]
    print(f"shared API answers: stored wrapper {running / decoding:.2f}x json.loads alone")


def unused_json(rounds):
    def without_json(job):
        with patch.object(learner, "choose_json", lambda *_, **__: JsonChoice(None)):
            job()

    pairs = []
    for each in listings():
        job = partial(learn, [each.html], each.rules, each.url)
        if job().json is None:
            pairs.append(quickest(rounds, job, partial(without_json, job)))
    extra = sum(pair[0] for pair in pairs) / sum(pair[1] for pair in pairs) - 1
    print(f"{len(pairs)} pages with no use for their JSON: learning costs {extra:.1%} more")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs a job; the quickest counts")
    parser.add_argument("--records", type=int, default=20_000, help="in the largest answer")
    arguments = parser.parse_args()
    print(json.dumps(summary()))
    growth(arguments.rounds, arguments.records)
    shared_answers(arguments.rounds)
    unused_json(arguments.rounds)
