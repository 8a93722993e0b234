"""Comparing texts, and reading the names that sites give to their elements."""

import html
import re
import unicodedata
from functools import lru_cache

import regex

from uwm.page import Element, fold
from uwm.page.classes import name_words

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|\w")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_SENTENCE_END = regex.compile(r"""[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}\p{Pi}"'\s]{0,4}$""")
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>")
_PARAGRAPH_END = re.compile(r"</(?:p|h\d|li|div|blockquote)>|<br\s*/?>", re.IGNORECASE)
_NAMING = ("class", "id", "itemprop", "rel", "role", "data-testid", "data-component")


def tidy(value: object) -> str:
    """Return a value from the page's metadata as plain text. It is often escaped twice."""
    if not isinstance(value, str):
        return ""
    whole = value.encode(errors="ignore").decode()  # JSON can spell half a surrogate pair.
    return fold(_TAG.sub("", html.unescape(whole)).replace("\xad", ""))


def as_paragraphs(text: str) -> str:
    """Return a story from a page's data, which may be HTML, as a paragraph a line."""
    if "&lt;" in text:
        text = html.unescape(text)
    lines = _PARAGRAPH_END.split(text) if _PARAGRAPH_END.search(text) else text.splitlines()
    return "\n".join(filter(None, map(tidy, lines)))


def words(text: str) -> list[str]:
    """Return the words of `text` without letter case or punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).replace("\xad", "").casefold())


def comparison_key(text: str) -> str:
    """Return what two spellings of one text have in common."""
    return "".join(words(text))


def overlap(left: set[str], right: set[str]) -> float:
    """Return how much two sets share, from 0 to 1."""
    return 2 * len(left & right) / (len(left) + len(right)) if left and right else 0.0


def length(text: str) -> int:
    """Return the length of `text` in Latin letters, as an East Asian character says more."""
    return len(text) + (0 if text.isascii() else sum(map(len, _DENSE.findall(text))))


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-5:]) is not None


def first_class(element: Element) -> str:
    """Return the class that says what an element is. Later ones tend to say what state it is in."""
    return next(iter(element.get("class", "").split()), "")


def names_of(element: Element) -> frozenset[str]:
    """Return an element's tag, in angle brackets, and the words in its class, id and the like."""
    return _names(str(element.tag), " ".join(filter(None, map(element.get, _NAMING))))


@lru_cache(maxsize=4096)
def _names(tag: str, names: str) -> frozenset[str]:
    parts = name_words(names[:300])
    joined = map(str.__add__, parts, parts[1:])  # `sub-title` and `subTitle` are `subtitle`.
    return frozenset((f"<{tag}>", *parts, *joined))
