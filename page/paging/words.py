"""What a link's label says about where it leads, in many languages."""

import re
from enum import Enum, auto
from functools import lru_cache

from uwm.page.paging.addresses import PAGE_WORDS


class Label(Enum):
    NEXT = auto()
    MORE = auto()
    """"Show more" leads to the next page, but also unfolds filters and teasers."""
    ARROW = auto()
    DOUBLE_ARROW = auto()
    """It leads to the next page on some sites, and to the last on others."""
    ELSEWHERE = auto()
    """Back, to the first or last page, or to another month or day."""


_NEXT = (
    r"next|older|forward|weiter|vor|vorwärts|nächste\w*|ältere\w*|suivante?s?|suiv|suite"
    r"|siguientes?|sig|següent|seguinte|seguente|pr[óo]xim[oa]s?|avançar|successiv[oaie]|succ"
    r"|prossim[oa]|avanti|volgende|verder|nästa|næste|neste|næsta|seuraava\w*|järgmi\w+|nākam\w+"
    r"|kitas|toliau|pirmyn|następn\w+|dalej|další|ďalš\w+|ďalej|následující|nasledujúc\w+"
    r"|naslednj\w+|naprej|dalje|slj?edeć\w+|következő|tovább|urm[ăa]to\w+|înainte|sonraki|ileri"
    r"|επόμεν\w+|след|следующ\w+|далее|дальше|впер[её]д|наступн\w+|далі|следващ\w*|напред"
    r"|следећ\w+|ال(?:صفحة ال)?تالية?|بعدی?|הבא|अगला|अगले|आगे|পরবর্তী|berikut\w*|selanjutnya"
    r"|seterusnya|tiếp|sau|susunod"
)
_NEXT_UNSPACED = r"[下后後]一?[页頁]|次のページ|次ページ|次へ|次の\d+件?|^次$|다음|ถัดไป|ต่อไป"
_MORE = (
    r"more|mehr|weitere|plus|más|mais|altri|meer|fler|flere|lisää|więcej|více|több|ещ[её]|ще"
    r"|daha fazla|更多|加载更多|もっと見る|더보기"
)
_ELSEWHERE = (
    r"prev|previous|back|newer|first|last|end|zurück|vorherige\w*|letzte\w*|erste\w*|ende"
    r"|préc\w*|derni\w+|fin|anterior\w*|[úu]ltim[oa]|prece\w+|vorige|laatste|föregående|sista"
    r"|forrige|sidste|poprzedni\w*|ostatni\w*|předchozí|poslední|назад|пред\w*|последн\w+|конец"
    r"|[上前]一?[页頁]|[末尾首][页頁]|前へ|最後\w*|이전|마지막\w*"
)
# "Next page" pages a list; "Next day delivery", "Next photo" and "Next month" do not.
_PAGE = (
    r"pages?|seite|p[áàa]gina|pág|sidan?|side|sivu\w*|stron\w+|stran\w*|stránk\w+|oldal|sayfa"
    r"|σελίδα|стр|страниц\w+|сторінк\w+|صفحه|halaman|trang"
)
_FILLER = (
    r"go|to|the|of|show|load|view|see|results?|items?|posts?|entries|listings?|jobs?|products?"
    r"|navigate|button|link|arrow|icon|navigation|set|search|zur|eine|ergebnisse|beiträge|einträge"
    r"|anzeigen|laden|blättern|treffer|aller|à|a|al|la|le|de|voir|afficher|résultats|ir|para|ver"
    r"|resultados|cargar|carregar|mostrar|vai|alla|risultati|naar|ga|resultaten|gå|till|til|do"
    rf"|przejdź|на|к|перейти|показать|показати|theo|\d+|{_PAGE}"
)
_LOAD = (
    r"load|show|view|see|laden|anzeigen|afficher|charger|voir|cargar|carregar|mostrar?|ver|carica"
    r"|toon|laad|visa|vis|pokaż|załaduj|показать|загрузить|показати|göster|加载更多|もっと見る"
)
# "More flats" and "More upcoming events" go on with a list, but these do not.
_UNFOLDED = r"filt|op[tcz]|info|det|about|than|über|erfahren|lesen|photo|foto|[ck]at[eé]gor|link"
_PERIODS = r"hour|day|week|month|year|stunde|tag|woche|jour|día|dia|giorn"


def _phrase(words: str) -> re.Pattern[str]:
    """Match one of `words` amid filler, or before a count of anything ("next 100 postings")."""
    return re.compile(rf"(?:(?:{_FILLER}) )*(?:{words})(?: \d+ (?!{_PERIODS})\w+| (?:{_FILLER}))*")


_PHRASES = [
    (Label.ELSEWHERE, _phrase(_ELSEWHERE)),
    (Label.NEXT, _phrase(_NEXT)),
    (Label.NEXT, re.compile(rf".{{0,4}}(?:{_NEXT_UNSPACED}).{{0,8}}")),
    (Label.ELSEWHERE, re.compile(rf"(?:(?:{_FILLER}) )*(?:{_NEXT}) (?:{_PERIODS}|monat)")),
    (Label.MORE, _phrase(_MORE)),
    (Label.MORE, re.compile(rf"(?:(?:{_FILLER}) )*(?:{_MORE})(?: (?!{_UNFOLDED})\w+){{1,3}}")),
    (Label.ARROW, re.compile(r"(?:keyboard )?(?:arrow|chevron) right")),  # An icon font's name.
]
_SIGNS = [
    (Label.ARROW, re.compile(r"[-–]{0,2}[>›→⟩〉〉❯▶►▸▷➔➜➝＞⇒⟶]")),
    (Label.DOUBLE_ARROW, re.compile(r"»|≫|》|⏩|[>›＞▶]{2,3}")),
    (Label.ELSEWHERE, re.compile(r"[<‹«←❮◀◄＜|]+-?|[>›»]+\|")),
]
_NOT_A_LETTER = re.compile(r"[^\w\u0900-\u0e7f]+|_")  # \w leaves out Indic and Thai vowel signs.
_LONGEST_LABEL = 60
_HAS_LOAD = re.compile(rf"\b(?:{_LOAD})\b", re.IGNORECASE)
_PAGE_LABEL = re.compile(r"\W*(?P<words>(?:[^\W\d]+\W+){0,3}|第)(?P<number>\d{1,5})[页頁]?\W*")
_PAGE_WORD = re.compile(rf"\b(?:{_PAGE}|{PAGE_WORDS})\b|第")


@lru_cache(maxsize=4096)
def read_label(text: str) -> Label | None:
    """Return what a link's text, title or like says, or None if it says nothing of paging."""
    if not text or len(text) > _LONGEST_LABEL:
        return None
    words = _NOT_A_LETTER.sub(" ", text.lower()).strip()
    subject, patterns = (words, _PHRASES) if words else (re.sub(r"[\s\[\]]", "", text), _SIGNS)
    for label, pattern in patterns:
        if pattern.fullmatch(subject):
            return label
    return None


def asks_to_load(text: str) -> bool:
    """Whether it says "Load more" or the like, which unlike "More flats" is never a heading."""
    return _HAS_LOAD.search(text) is not None and read_label(text) is Label.MORE


def numbered_page(text: str) -> int | None:
    """Return the number in a label such as "2" or "Go to page 2", but not in "Flat 2"."""
    found = _PAGE_LABEL.fullmatch(text)
    if found is None or (found["words"] and not _PAGE_WORD.search(found["words"].lower())):
        return None
    return int(found["number"])
