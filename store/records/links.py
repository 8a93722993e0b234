"""Links taken apart, so that they can be compared without their per-view parameters."""

from collections.abc import Callable
from typing import NamedTuple

from uwm.page.links import clean_link

# These names usually say where a link was shown, or to whom. Some site will use any of them for
# its ids, so each is only a suspect: see `per_view.py`.
USUALLY_PER_VIEW = frozenset(
    {"position", "pos", "rank", "pagenum", "refid", "tk", "trackingid", "searchid", "sessionid"}
)


class SplitUrl(NamedTuple):
    """An address without its parameters, and those as (name, value), sorted by name."""

    place: str
    parameters: tuple[tuple[str, str], ...] = ()

    def without(self, is_dropped: Callable[[str], bool]) -> "SplitUrl":
        """Return this link, less the parameters whose names pass the test."""
        if not self.parameters:
            return self
        return SplitUrl(
            self.place, tuple(pair for pair in self.parameters if not is_dropped(pair[0]))
        )

    def value(self, name: str) -> tuple[str, ...]:
        """Return what the link gives for a parameter, which may be absent or repeated."""
        return tuple(value for key, value in self.parameters if key == name)


def has_parameters(address: str) -> bool:
    """Whether there is anything to take apart."""
    return "=" in address or "?" in address or "#" in address


def parse_link(address: str) -> SplitUrl:
    """Take an address apart. Names are lower-cased, and trackers are left out.

    Sites also put parameters in the path (`/dp/B01/ref=sr_1_3`) and the fragment. A fragment that
    has no `=` is the parameter `#`.
    """
    if not has_parameters(address):
        return SplitUrl(address)
    rest, _, fragment = clean_link(address).partition("#")
    place, _, query = rest.partition("?")
    pairs = query.split("&") if query else []
    if fragment:
        pairs += f"#{fragment}".split("&") if "=" in fragment else [f"#={fragment}"]
    if "=" in place:
        segments = place.split("/")
        pairs += [segment for segment in segments if "=" in segment]
        place = "/".join(segment for segment in segments if "=" not in segment)
    named = (pair.partition("=") for pair in pairs if pair)
    return SplitUrl(place, tuple(sorted((name.lower(), value) for name, _, value in named)))
