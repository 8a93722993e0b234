"""The names in a byline."""

import regex

from uwm.news.text import comparison_key, tidy

BY = (
    r"(?:(?:written|posted|published|reported|reporting|story|words|text|photos?|geschrieben"
    r"|veröffentlicht|verfasst|erstellt|gepostet|ein\s\p{L}+|escrito|publicado|écrit|publié|scritto"
    r"|geschreven|skrevet)\s)?(?:by|von|par|por|door|av|af|di|przez|oleh)\b:?"
    r"|(?:authors?|aut(?:or|eur|ore)(?:in|en|es|s)?|te[xk]sto?|автор|yazar|текст|بقلم)\s?[:：]"
    r"|(?:作者|记者|記者|文)\s?[:：/／]"
)
"""The words that introduce an author, in the languages that have most of the web."""

_OPENING = regex.compile(
    rf"^(?:.{{0,30}}?\b(?=by\s|Von\s))?(?:{BY}|aut[h]?or(?:in)?\b)\s*", regex.IGNORECASE
)
_SEPARATOR = regex.compile(
    r"\s*[,;|•·、，&/]\s*|\s[-–—]\s|\s(?:and|AND|und|et|y|e|og|och|en|ve|i|и|with|mit)\s"
)
_TRAILER = regex.compile(
    r"\s(?:on|am|im|in|[fF]or|für|at|le|el|pour|para)\s.*|\s*[(\[].*|(?:^|\s)\d.*|\s\S+@.*|\s기자$"
    r"|\s(?i:published|updated|posted|follow|writes|reports)\b.*"
)
_ROLE = regex.compile(
    r"\b(?:editor|correspondent|\w*korrespondent(?:in)?|reporter(?:in)?|writer|journalist(?:in|e)?"
    r"|columnist|contributor|redakteur(?:in)?|producer|professor|photographer|analyst|director"
    r"|authors?|autor(?:in)?|comments?|kommentare?|share|follow|published|updated|unknown|none|null"
    r"|veröffentlicht|posted|name|profile?|e-?mail|twitter|facebook|posts|articles|more|mehr)s?\b",
    regex.IGNORECASE,
)
_NOT_A_NAME = regex.compile(r"https?:|www\.|[@{}<>=?!:©]|^\P{L}*$")
_SUFFIX = regex.compile(r"(?:Jr|Sr|Ph\.?D|M\.?D|I{2,3})\.?")
_MOST_WORDS = 5


def read_names(bylines: list[str]) -> list[str]:
    """Return each name once, without "By", job titles, dates and addresses."""
    names: dict[str, str] = {}
    for byline in bylines:
        if "://" in byline:
            continue
        for part in _SEPARATOR.split(_OPENING.sub("", tidy(byline)[:300])):
            name = _TRAILER.sub("", _OPENING.sub("", part.strip())).strip(" -–—*")
            # What follows a person's name is another name, or a job or a date in small letters.
            is_remark = any(map(is_personal, names.values())) and name.rpartition(" ")[2].islower()
            if _is_name(name) and not (is_remark and " " in name):
                names.setdefault(comparison_key(name), name)
    return list(names.values())


def is_personal(name: str) -> bool:
    """Say whether `name` is written like a person's: a few words, with capitals first and last."""
    parts = name.split()
    return 2 <= len(parts) <= _MOST_WORDS and not (parts[0][0].islower() or parts[-1][0].islower())


def _is_name(text: str) -> bool:
    parts = text.split()
    return (
        len(text) > 1
        and len(parts) <= _MOST_WORDS
        and sum(part.islower() for part in parts) <= 2
        and not (_NOT_A_NAME.search(text) or _ROLE.search(text) or _SUFFIX.fullmatch(text))
    )
