"""Identity for loaded rows, which come in a stream and so are judged one at a time."""

from collections.abc import Sequence

from uwm.ontology import Datatype
from uwm.store.records.links import USUALLY_PER_VIEW, has_parameters, parse_link
from uwm.store.records.values import Attributes, Record, digest


class Fingerprints:
    """Names rows by their key, else their link, else their values except text and image."""

    def __init__(self, attributes: Attributes, key: Sequence[str]) -> None:
        self._key = sorted(key)
        vague = (Datatype.TEXT, Datatype.IMAGE)
        self._vague = {name for name, datatype in attributes.items() if datatype in vague}

    def of(self, row: Record) -> tuple[str, str]:
        """Return digests of a row's identity and of all of it.

        `row` has its attributes in alphabetical order and lacks those that are missing, so that no
        edit of the rules changes either digest.
        """
        values: dict[str, object] = dict(row)
        if (link := row.get("link")) and has_parameters(str(link)):
            place, parameters = parse_link(str(link)).without(USUALLY_PER_VIEW.__contains__)
            values["link"] = (place, parameters) if parameters else place
        identity = (
            {name: values[name] for name in self._key if name in values}
            or values.get("link")
            or {name: value for name, value in values.items() if name not in self._vague}
            or values
        )
        return digest(identity), digest("row", values)
