from datetime import date, datetime, timedelta, timezone

import pytest

from uwm.ontology.dates import find_date, print_date, read_date
from uwm.ontology.locales import page_locale


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("2026-05-03T18:19:08+02:00", None, "2026-05-03T16:19:08Z"),
        ("01/02/2026", None, "2026-02-01T00:00:00Z"),
        ("01/02/2026", "en-US", "2026-01-02T00:00:00Z"),
        ("01.02.2026", "en-US", "2026-02-01T00:00:00Z"),
        ("3. März 2026, 14:05 Uhr MEZ", "de", "2026-03-03T13:05:00Z"),
        ("5pm, 3 May 2026", "en", "2026-05-03T17:00:00Z"),
        ("3 Mayıs 2026", None, "2026-05-03T00:00:00Z"),
        ("11 June 2026 18:00 BST", "en-GB", "2026-06-11T17:00:00Z"),
        ("11 June 2026 18:00 BST", None, "2026-06-11T17:00:00Z"),
        ("11 June 2026 18:00 BST", "en-BD", "2026-06-11T12:00:00Z"),
        ("18:00 BST, 11 June 2026", "en-GB", "2026-06-11T17:00:00Z"),
        ("March 11, 2026 14:45 IST", "en-IN", "2026-03-11T09:15:00Z"),
        ("June 11, 2026 14:45 IST", "en-IE", "2026-06-11T13:45:00Z"),
        ("June 11, 2026 14:45 IST", "en", None),
        ("2026-03-11 14:00 CST", "zh-CN", "2026-03-11T06:00:00Z"),
        ("2026-01-11 14:00 CST", "en-US", "2026-01-11T20:00:00Z"),
        ("July 4, 2026 9:00 PM ET", "en", "2026-07-05T01:00:00Z"),
        ("Tue, 03 Mar 2026 14:05:00 GMT+0530", None, "2026-03-03T08:35:00Z"),
        ("11 มีนาคม 2569", "th", "2026-03-11T00:00:00Z"),
        ("11/03/2569", "th", "2026-03-11T00:00:00Z"),
        ("۲۰ اسفند ۱۴۰۴", "fa", "2026-03-11T00:00:00Z"),
        ("1399/12/30", "fa", "2021-03-20T00:00:00Z"),
        ("115/03/11", "zh-TW", "2026-03-11T00:00:00Z"),
        ("令和8年3月11日 午後3:05", "ja", "2026-03-11T15:05:00Z"),
        ("1447/09/22", "ar", None),
        ("yesterday", "en", None),
        ("3 May", "en", None),
        ("31/02/2026", None, None),
    ],
)
def test_a_date_is_read_by_its_locale(text, locale, expected):
    moment = read_date(text, locale)
    assert (moment and print_date(moment)) == expected


def test_the_address_corrects_a_vague_language():
    locale = page_locale(None, "en", "https://news.co.uk/")
    assert print_date(read_date("01/02/2026", locale)) == "2026-02-01T00:00:00Z"


def test_a_date_in_running_text_is_as_precise_as_it_is_written():
    assert find_date("Posted on 3 May 2026 by Ann") == date(2026, 5, 3)
    assert find_date("On 3 May 2026 at 14:05 IST").tzinfo is None
    assert find_date("On 3 May 2026 at 2:05 pm IST", "en-IN") == datetime(
        2026, 5, 3, 14, 5, tzinfo=timezone(timedelta(hours=5.5))
    )
    assert find_date("3 comments") is None
