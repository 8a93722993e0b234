"""Addresses taken apart, so that they can be compared without their per-view parts.

A part is a parameter, a segment of the path, or the host. Each has a name: `sid`,
`/2 of 4` or `//`.
"""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from uwm.page.links import clean_link

# These names usually say where a link was shown, or to whom. Some site will use any of them for
# its ids, so each is only a suspect: see `per_view.py`.
USUALLY_PER_VIEW = frozenset(
    {"position", "pos", "rank", "pagenum", "refid", "tk", "trackingid", "searchid", "sessionid"}
)
HOST = "//"

# The parameters of signed addresses at Amazon, Google, Akamai and Facebook, and their usual names.
_SIGNATURE = re.compile(
    r"x-(amz|goog)-.*|sig(nature)?|exp(ires?)?|policy|key-pair-id|hmac|hdnts|oh|oe|_nc_.*"
)
# ASP.NET puts this in the path only while it is unsure that the visitor keeps cookies.
_COOKIELESS = re.compile(r"/\((?:[AFSX]\([^/()]*\))+\)(?=/)")
_ORIGIN = re.compile(r"(?:\w+://([^/]*))?")
_RUNS = re.compile(r"[^\W_]+")
_SIZE = re.compile(r"(?<![^\W_])\d{2,4}x\d{2,4}(?![^\W_])")
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{4}", re.IGNORECASE)
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{8}")


class SplitUrl(NamedTuple):
    """An address without its parameters, and those as (name, value), sorted by name."""

    place: str
    parameters: tuple[tuple[str, str], ...] = ()

    def __repr__(self) -> str:
        """Stored ids are digests of this text, so it must never change."""
        return f"Link(place={self.place!r}, parameters={self.parameters!r})"

    def without(self, is_dropped: Callable[[str], bool]) -> "SplitUrl":
        """Return this link, less the parameters whose names pass the test."""
        if not self.parameters:
            return self
        return SplitUrl(
            self.place, tuple(pair for pair in self.parameters if not is_dropped(pair[0]))
        )

    def masked(self, names: Collection[str]) -> "SplitUrl":
        """Return this link, less the named parts of any kind."""
        if not names:
            return self
        host, segments = self._split()
        kept = ["*" if name in names else text for name, text in _named(segments)]
        place = "/".join([f"any://{'*' if HOST in names else host}", *kept])
        is_same = HOST not in names and kept == segments
        return SplitUrl(self.place if is_same else place, self.without(names.__contains__)[1])

    def picture(self) -> "SplitUrl":
        """Return a picture's address without its signature, and on any of its host's mirrors."""
        unsigned = self.without(lambda name: bool(_SIGNATURE.fullmatch(name)))
        host, segments = self._split()
        if host.count(".") < 2:
            return unsigned
        return SplitUrl("/".join([f"any://{host.partition('.')[2]}", *segments]), unsigned[1])

    def file_id(self) -> str:
        """Return the numbers and codes in a file's name, or else the name. Sizes are left out."""
        name = _SIZE.sub("", self.place.rpartition("/")[2])
        return " ".join(filter(has_digit, _RUNS.findall(name))) or name

    def parts(self) -> dict[str, str]:
        """Return the text of each part, by its name."""
        host, segments = self._split()
        parameters = {name: "&".join(self.value(name)) for name, _ in self.parameters}
        return {HOST: host, **dict(_named(segments)), **parameters}

    def value(self, name: str) -> tuple[str, ...]:
        """Return what the link gives for a parameter, which may be absent or repeated."""
        return tuple(value for key, value in self.parameters if key == name)

    def tokens(self) -> set[str]:
        """Return what may be a record's id: whole parts, and runs in them that have a digit."""
        texts = [*self._split()[1], *(value for _, value in self.parameters)]
        runs = (run for text in texts for run in _RUNS.findall(text) if has_digit(run))
        return {*runs, *(text for text in texts if text and not has_digit(text))}

    def shape(self) -> tuple[object, ...]:
        """Return what links to pages of one kind have in common, whatever their ids and slugs."""
        host, segments = self._split()
        numbers = tuple(segment.isdigit() for segment in segments)
        return host, numbers, tuple(name for name, _ in self.parameters)

    def folder(self) -> tuple[object, ...]:
        """Return all but the last segment and the parameters' values."""
        host, segments = self._split()
        folder = segments if self.parameters and len(segments) == 1 else segments[:-1]
        return host, tuple(folder), tuple(name for name, _ in self.parameters)

    def _split(self) -> tuple[str, list[str]]:
        origin = _ORIGIN.match(self.place)
        assert origin is not None
        return origin[1] or "", self.place[origin.end() :].strip("/").split("/")


def _named(segments: list[str]) -> list[tuple[str, str]]:
    return [(f"/{at} of {len(segments)}", text) for at, text in enumerate(segments, 1)]


def has_digit(text: str) -> bool:
    """Whether there is a digit in the text."""
    return any(map(str.isdigit, text))


def looks_like_words(text: str) -> bool:
    """Whether a part can be pronounced, as `to-rent` can."""
    return not (has_digit(text) or _CONSONANTS.search(text))


def looks_random(text: str) -> bool:
    """Whether a part looks like a token, and not like a word, a slug or a number."""
    return bool(_RANDOM.search(text)) or any(
        len(run) >= 16
        or (len(run) >= 8 and run.isalpha() and not (run[1:].islower() or run.isupper()))
        for run in _RUNS.findall(text)
    )


def has_parameters(address: str) -> bool:
    """Whether there is anything to take apart."""
    return "=" in address or "?" in address or "#" in address or "/(" in address


def parse_link(address: str, path_sessions: bool = True) -> SplitUrl:
    """Take an address apart. Names are lower-cased, and trackers are left out.

    Sites also put parameters in the path (`/dp/B01/ref=sr_1_3`) and the fragment. A fragment that
    has no `=` is the parameter `#`. `path_sessions` covers `/flats/1;sid=x` and `/(S(x))/flats/1`.
    """
    if not has_parameters(address):
        return SplitUrl(address)
    rest, _, fragment = clean_link(address).partition("#")
    place, _, query = rest.partition("?")
    pairs = query.split("&") if query else []
    if fragment:
        pairs += f"#{fragment}".split("&") if "=" in fragment else [f"#={fragment}"]
    if path_sessions:
        place = re.sub(r";(?=[^;/]*=)", "/", _COOKIELESS.sub("", place))
    if "=" in place:
        segments = place.split("/")
        pairs += [segment for segment in segments if "=" in segment]
        place = "/".join(segment for segment in segments if "=" not in segment)
    named = (pair.partition("=") for pair in pairs if pair)
    return SplitUrl(place, tuple(sorted((name.lower(), value) for name, _, value in named)))
