"""The share of the labelled listing pages whose next page is found, or rightly not found.

Run: python -m benchmarks.paging
"""

from tests.support.listings import listings, scorer
from uwm.page import parse_page
from uwm.page.paging import next_page


def share_right():
    right = [
        scorer().next_is_right(each.label, each.html, next_page(parse_page(each.html, each.url)))
        for each in listings()
    ]
    return sum(right) / len(right)


if __name__ == "__main__":
    print(f"next: {share_right():.3f}")
