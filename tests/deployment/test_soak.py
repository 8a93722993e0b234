from benchmarks.soak import soak


def test_every_subscriber_ends_right_though_each_service_is_killed():
    result = soak(minutes=1, sources=40, clients=5, subscriptions=200)
    assert result.faults == ["worker 1", "serve", "prosody", "postgres"]
    assert result.informs > 200, "some changes reached subscribers"
    assert (result.wrong, result.contradictions) == (0, 0)
