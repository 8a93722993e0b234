"""Identity for loaded rows, which come in a stream and so are judged one at a time."""

from collections.abc import Sequence

from uwm.ontology import Datatype, Value
from uwm.store.records.links import USUALLY_PER_VIEW, parse_link
from uwm.store.records.values import Attributes, digest


class Fingerprints:
    """Names rows by their key, else their link, else their values except text and image."""

    def __init__(self, attributes: Attributes, key: Sequence[str]) -> None:
        place = {name: index for index, name in enumerate(attributes)}
        # Sorted, and later rid of missing values, so that an edit of the rules changes no name.
        self._all = sorted(place.items())
        vague = (Datatype.TEXT, Datatype.IMAGE)
        self._telling = [pair for pair in self._all if attributes[pair[0]] not in vague]
        self._key = [pair for pair in self._all if pair[0] in key]
        self._link = place["link"]

    def of(self, values: Sequence[Value]) -> tuple[str, str]:
        """Return digests of a row's identity and of all of it. `values` follow the attributes."""
        row: list[object] = list(values)
        if address := values[self._link]:
            link = parse_link(str(address)).without(USUALLY_PER_VIEW.__contains__)
            row[self._link] = tuple(link)
        whole = _present(row, self._all)
        identity = _present(row, self._key) or row[self._link] or _present(row, self._telling)
        return digest("identity", identity or whole), digest("row", whole)


def _present(row: Sequence[object], places: Sequence[tuple[str, int]]) -> list[object]:
    return [(name, row[index]) for name, index in places if row[index] is not None]
