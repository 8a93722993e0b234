"""A page's language and territory, which settle what `$`, `1.250` and `BST` mean on it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from uwm.ontology.cldr import cldr

_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<territory>[a-z]{2}|419))?(?![a-z])"
)
_TAG_IN_PATH = re.compile(r"/[a-z]{2}[-_](?P<territory>[a-z]{2})(?:/|$)")
# Countries' domains that are sold to everyone, and say nothing of where a site is.
_OPEN_DOMAINS = frozenset(
    {"ac", "ai", "am", "cc", "co", "fm", "gg", "io", "la", "ly", "me", "sh", "so", "to", "tv", "ws"}
)
_GENERIC_DOMAIN = re.compile(r"(?!(?:example|test|invalid|local|localhost|internal)$)[a-z]{3,}")
# Spoken in so many countries that the language alone suggests none of them.
_WORLD_LANGUAGES = frozenset({"en", "es", "ar"})
# Languages with a script of their own.
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "th": re.compile("[\u0e01-\u0e3a]"),
    "zh": re.compile("[\u4e00-\u9fff]"),
}
_LATIN_WORD = re.compile("[A-Za-z]{1,3}")  # about as much as one character of those says


@dataclass(frozen=True)
class PageLocale:
    """What is known of a page's locale. Any part may be unknown."""

    language: str | None = None
    territory: str | None = None
    is_chosen: bool = False
    """Whether the user named it. A page's own word for it is often a template's default."""
    is_local_site: bool = False
    """Whether the territory's own domain or own script shows the site to be for that territory."""
    stated_currency: str | None = None
    """The currency that the page's markup or style sheet gives its prices."""

    @cached_property
    def currency(self) -> str | None:
        """The currency that an ambiguous sign most likely stands for."""
        return self.stated_currency or cldr()["currency_of_territory"].get(self.territory or "")

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The languages whose words are expected: the page's, its territory's, and English."""
        local = cldr()["language_of_territory"].get(self.territory or "")
        return tuple(dict.fromkeys(filter(None, (self.language, local, "en"))))

    @cached_property
    def decimal_mark(self) -> str:
        """A point or a comma."""
        commas, language = cldr()["decimal_commas"], self.languages[0]
        if self.territory == "419":
            return "."
        return "," if commas.get(f"{language}-{self.territory}", commas.get(language)) else "."


NO_LOCALE = PageLocale()


def page_locale(
    locale: str | None = None, language: str | None = None, url: str | None = None
) -> PageLocale:
    """Return a page's locale, from the user's `locale`, its declared `language` and its address."""
    try:
        parts = urlsplit((url or "").lower())
        host, in_path = parts.hostname or "", _TAG_IN_PATH.match(parts.path)
    except ValueError:
        host, in_path = "", None
    return _page_locale(locale, language, host, in_path["territory"] if in_path else "")


@lru_cache(maxsize=1024)
def _page_locale(locale: str | None, declared: str | None, host: str, in_path: str) -> PageLocale:
    language, territory = _parse_tag(locale or declared)
    labels = host.rstrip(".").split(".")
    is_open = labels[-1] in _OPEN_DOMAINS and labels[-2:-1] not in (["com"], ["co"])
    of_domain = None if is_open or len(labels) < 2 else _territory(labels[-1])
    if not (locale and territory):
        # `ca.example.com` is for Canada, but `fr.example.com` may only be in French.
        subdomain = _territory(labels[0]) if len(labels) > 2 else None
        if labels[0] == language or subdomain == "MY":
            subdomain = None
        stated = None if territory == "US" else territory
        territory = of_domain or _territory(in_path) or stated or subdomain or territory
    if territory is None and language not in _WORLD_LANGUAGES:
        territory = cldr()["territory_of_language"].get(language or "")
    is_generic = len(labels) > 1 and (is_open or _GENERIC_DOMAIN.fullmatch(labels[-1]))
    if territory is None and language in (None, "en") and is_generic:
        territory = "US"
    is_local = (of_domain is not None and of_domain == territory) or language in _SCRIPTS
    return PageLocale(language, territory, bool(locale), is_local)


def written_language(text: str, declared: str | None = None) -> str | None:
    """Return the language that a text's script shows, unless another than English is declared."""
    if text.isascii() or (declared and not declared.lower().startswith("en")):
        return declared
    latin = len(_LATIN_WORD.findall(text))
    found = next((k for k, script in _SCRIPTS.items() if len(script.findall(text)) > latin), None)
    if found == "zh" and _SCRIPTS["ja"].search(text):
        return "ja"
    if found == "zh":
        # The mainland's character set lacks the traditional forms.
        letters = "".join(_SCRIPTS["zh"].findall(text))
        is_simplified = len(letters.encode("gb2312", "ignore")) > 1.8 * len(letters)
        return "zh" if is_simplified else "zh-Hant"
    return found or declared


def _parse_tag(tag: str | None) -> tuple[str | None, str | None]:
    """Return the language and the territory of a tag such as `pt_BR` or `zh-Hant`."""
    parts = _TAG.match((tag or "").strip().lower().replace("_", "-"))
    if parts is None:
        return None, None
    if parts["territory"] == "419":
        return parts["language"], "419"
    usual = "TW" if parts["script"] == "hant" else None
    return parts["language"], _territory(parts["territory"] or "") or usual


def _territory(code: str) -> str | None:
    code = "GB" if code == "uk" else code.upper()
    return code if code in cldr()["currency_of_territory"] else None
