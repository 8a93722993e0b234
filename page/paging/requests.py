"""How a page of a list is asked for."""

from dataclasses import dataclass, field

_FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class PageRequest:
    """A GET, or a POST with its `body`, which is JSON or a form's fields."""

    url: str
    method: str = "GET"
    body: str | None = field(default=None, repr=False)  # It may hold a key.
    referer: str | None = field(default=None, compare=False)
    """The page of a form. Some servers refuse a POST without it."""
    by_script: bool = field(default=False, compare=False)
    """Whether the site's own script would ask, and so may get just a part of a page."""

    @property
    def has_json(self) -> bool:
        return (self.body or "").lstrip().startswith(("{", "["))

    @property
    def headers(self) -> dict[str, str]:
        """What a browser would send with it."""
        headers = {}
        if self.has_json:
            headers = {"Content-Type": "application/json", "Accept": "application/json, */*;q=0.8"}
        elif self.body is not None:
            headers = {"Content-Type": _FORM}
        if self.referer:
            headers["Referer"] = self.referer
        if self.by_script:
            headers["X-Requested-With"] = "XMLHttpRequest"
        return headers
