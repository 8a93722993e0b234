"""The words that name a column, and whether a label, unit, class or JSON key holds one."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_PUNCTUATION = re.compile(r"[\x00-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3003\u3008-\u3011\u30fb]+")
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean join words with no space between them.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
_LETTER = r"[^\W\d]"
_ANY_LETTER = re.compile(_LETTER)
_SHORTEST_STEM = 4


@lru_cache(maxsize=16384)
def plain_words(text: str) -> str:
    """Return the words of a text or an identifier in lower case, with no accents or punctuation."""
    text = _CAMEL_HUMP.sub(" ", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _PUNCTUATION.sub(" ", text.casefold()).strip()


class NamingWords:
    """Finds a rule's words in texts, whatever their letter case, accents and punctuation.

    A word of four letters or more may have an ending of up to three, so that `room` is also
    `rooms`, and `комнат` is `комнатная`. A shorter one may have an `s`. A small letter by itself
    is a unit after a number, and a capital is a code before one, as in `T3`.
    """

    def __init__(self, words: Iterable[str]) -> None:
        written = list(dict.fromkeys(words))
        plain = {word: plain_words(word) for word in written}
        # A word such as "%" or "+1" has no letters, and is sought as it is written.
        plain = {word: each if _ANY_LETTER.search(each) else "" for word, each in plain.items()}
        self._symbols = tuple(word for word in written if not plain[word])
        letters = {word for word in written if _is_one_letter(plain[word])}
        self._capitals = {word for word in letters if word.isupper()}
        self._letters = {plain[word] for word in letters - self._capitals}
        longer = {plain[word] for word in written if plain[word] and word not in letters}
        longest_first = sorted(longer, key=lambda word: (-len(word), word))
        unspaced = [re.escape(word) for word in longest_first if UNSPACED.search(word)]
        spaced = [word for word in longest_first if not UNSPACED.search(word)]
        stems = _either([word for word in spaced if len(word) >= _SHORTEST_STEM])
        short = _either([word for word in spaced if len(word) < _SHORTEST_STEM])
        whole = f"(?<![a-zа-я])(?:{stems}{_LETTER}{{0,3}}|{short}s?)(?!{_LETTER})"
        self._word = re.compile("|".join([whole, *unspaced]))

    def occur_in(self, text: str) -> bool:
        """Whether a text holds one of the words. A single letter has to be the whole text."""
        plain = plain_words(text)
        return bool(
            self._word.search(plain)
            or plain in self._letters
            or any(symbol in text for symbol in self._symbols)
        )

    def start(self, text: str) -> bool:
        """Whether a text starts with one of the words, as what follows a number does its unit."""
        plain = plain_words(text)
        return bool(
            self._word.match(plain)
            or plain.partition(" ")[0] in self._letters
            or self.symbol_starts(text)
        )

    def symbol_starts(self, text: str) -> bool:
        """Whether a text starts with one of the words that have no letters."""
        return bool(self._symbols) and text.replace(" ", "").startswith(self._symbols)

    def end(self, text: str) -> bool:
        """Whether a text ends with one of the words, as what precedes a number does its label."""
        plain = plain_words(text)
        if text[-1:] in self._capitals and not text[-2:-1].isalnum():
            return True
        return any(match.end() == len(plain) for match in self._word.finditer(plain))


class Vocabulary(NamedTuple):
    """The words that speak for and against a value being a rule's."""

    names: NamingWords
    exclusions: NamingWords
    """Words that make it something else, such as `postage` for a price or `plot` for an area."""
    former: NamingWords
    """Words that make it yesterday's value, such as `was`."""


def _is_one_letter(word: str) -> bool:
    return len(word) == 1 and not UNSPACED.match(word)


def _either(words: list[str]) -> str:
    """Return a pattern for any of the words, in which `sq ft` is also `sqft`, and `m2` `m 2`."""
    spaced = (re.sub(r"(?<=[^\W\d])(?=\d)", " ", word).split() for word in words)
    return f"(?:{'|'.join(' ?'.join(map(re.escape, parts)) for parts in spaced) or '(?!)'})"
