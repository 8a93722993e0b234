"""The words with which pages say that nothing was found, or that a row is an advert."""

import re

_NOTHING_FOUND = re.compile(
    r"""
      \b(?:no|zero)\ (?:\w+\ ){0,2}(?:results?|match(?:es)?)\b
    | \bno\ (?:\w+\ ){1,4}(?:found|match\w*)\b | \bnothing\ (?:\w+\ )?(?:found|match)
    | (?:n['’]t|not)\ (?:find|match|return)\ any | \bpage\ not\ found
    | (?<![\d.,])(?<!\d\ )\b0\ (?:search\ )?(?:r[eé]sult|risultat|treffer|ergebnis|wynik|результат)
    | \bkeine\ (?:\w+\ ){0,2}(?:ergebnis|treffer|suchergebnis|gefunden) | \bnichts\ gefunden
    | \baucune?\ (?:résultat|annonce|offre|produit|article|bien)
    | \bsin\ resultados | \bno\ (?:se\ |hemos\ )?(?:han?\ )?encontr | \bno\ hay\ resultados
    | \bnenhum\ (?:resultado|produto|anúncio) | \bnão\ (?:\w+\ )?encontr
    | \bnessun\ (?:risultato|prodotto|annuncio) | \bgeen\ (?:\w+\ ){0,2}(?:resultaten|gevonden)
    | \bbrak\ wyników | \bnie\ znale[zź] | \bin(?:ga|gen)\ (?:resultat|träffar|treff)
    | \bžádné\ výsledky | \bei\ tuloksia | \bnincs\ találat | \bsonuç\ bulunamadı
    | \bне\ (?:найден|нашл|знайден) | 見つかりません | 没有找到 | 未找到 | 找不到 | 결과가\ 없
    """,
    re.VERBOSE,
)
_ADVERT = re.compile(
    r"ads?|advert\w*|(?:ge)?spons\w+|promoted|anzeige|werbung|publici\w+|patrocinad[oa]"
    r"|pubblicità|reklam\w*|реклама|广告|広告|광고"
)
_LONGEST = 200  # characters; a longer text is prose that happens to use the words


def says_nothing_found(text: str) -> bool:
    """Whether a text of a page reads like the notice that stands in place of results."""
    return 4 < len(text) <= _LONGEST and _NOTHING_FOUND.search(text.lower()) is not None


def says_advert(text: str) -> bool:
    """Whether a text is the label that an advert must carry."""
    return _ADVERT.fullmatch(text.lower()) is not None
