from benchmarks.paging import share_right


def test_the_next_page_of_real_listings():
    assert share_right() >= 0.97
