"""A program written against commit cc22381 can still make each of its calls."""

import json

from tests.support import interface
from tests.support.needs import ROOT

RELEASED = json.loads((ROOT / "tests" / "released_interface.json").read_text(encoding="utf-8"))


def takes_the_same_calls(then, now):
    if then is None or now is None:
        return then is None
    old, new = then.split(), now.split()
    in_order = [each.rstrip("=") for each in old if not each.startswith("*")]
    names = [each.strip("*=") for each in new]
    required = [{each.strip("*") for each in side if "=" not in each} for side in (old, new)]
    return (
        [each.rstrip("=") for each in new[: len(in_order)]] == in_order
        and all(each.strip("*=") in names for each in old)
        and required[1] <= required[0]
    )


def test_each_name_keeps_its_parameters():
    now = interface.names()
    assert sorted(RELEASED["names"].keys() - now.keys()) == []
    assert {
        name: (then, now[name])
        for name, then in RELEASED["names"].items()
        if not takes_the_same_calls(then, now[name])
    } == {}


def test_each_command_keeps_its_flags():
    now = interface.flags()
    assert [
        (command, flag)
        for command, flags in RELEASED["flags"].items()
        for flag in flags.split()
        if flag not in now[command].split()
    ] == []
