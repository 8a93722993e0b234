"""Running text that is not the page's story: a paywall, a consent notice, the following story."""

from collections.abc import Iterator
from itertools import islice, takewhile

import regex

from uwm.news.blocks import Block, Layout, outwards
from uwm.news.text import first_class, names_of
from uwm.page import Element

# A story may be about cookies or subscriptions, so such words count only in a box that also has a
# fitting name or button.
_CONSENT = regex.compile(
    r"cookie|consent|privacy|personal (?:data|information)|personali[sz]|your (?:device|data)"
    r"|einwillig|zustimm|datenschutz|tracking|données personnelles|datos personales|privacidad"
    r"|dati personali|toestemming|samtyck|samtykke|çerez|куки|персональн|クッキー|쿠키",
    regex.IGNORECASE,
)
_AGREE = regex.compile(
    r"\W*(?:(?:i|yes|alles?|tout|ich|j)\W+){0,2}(?:accept|agree|allow|consent|reject|akzept|zustimm"
    r"|stimme|einverstanden|ablehn|acept|aceit|accett|akkoord|godk[äe]nn|godta|akcept|zgadzam|kabul"
    r"|принять|принимаю|соглас|同意|동의)",
    regex.IGNORECASE,
)
_OFFER = regex.compile(
    r"subscri|\babo(?:s?\b|nn)|\babbona|suscr[ií]|\bassin(?:e|ante|atura)|prenumer|подпис"
    r"|\b(?:sign|log)[ -]?(?:in|up)\b|\bregist(?:er|rier)|anmelden|einloggen|inloggen"
    r"|connectez|inicia sesión|(?:keep|continue|carry on) reading|weiterlesen|seguir leyendo"
    r"|(?:unlimited|full|digital) access|free (?:trial|articles?)|\bmembers?(?:hip)?\b|cancel any"
    r"|kündbar|会員|订阅|訂閱|구독",
    regex.IGNORECASE,
)
_CONSENT_NAMES = frozenset({"cookie", "cookies", "consent", "gdpr", "cmp", "privacy", "dialog"})
_PAYWALL_NAMES = frozenset(
    {"paywall", "regwall", "wall", "barrier", "gate", "meter", "piano", "offer", "upsell", "paid"}
    | {"subscribe", "subscription", "subscriber", "premium", "locked", "abo", "login", "register"}
)
_LONGEST_PAYWALL = 1200  # characters
_LONGEST_NOTICE = 6000
_LONGEST_LABEL = 45
_DEEPEST = 6  # elements between a wall and its text


def find_excluded(layout: Layout, headline: Element | None) -> set[Block]:
    """Return the blocks of walls and of other stories, however much like the story they read."""
    boxes = [*_walls(layout, headline), *_other_stories(layout, headline)]
    return {block for box in boxes for block in layout.inside(box)}


def _walls(layout: Layout, headline: Element | None) -> Iterator[Element]:
    around_headline = set(() if headline is None else headline.iterancestors())
    for words, longest, is_wall in (
        (_CONSENT, _LONGEST_NOTICE, _asks_consent),
        (_OFFER, _LONGEST_PAYWALL, _asks_payment),
    ):
        worded = {b for b in layout.blocks if 15 < b.length < 1000 and words.search(b.text)}
        boxes = {box for block in worded for box in _boxes_around(block, layout)}
        for box in boxes:
            blocks = layout.inside(box)
            prose = [block for block in blocks if block.is_prose]
            if not prose or sum(block.length for block in blocks) > longest:
                continue
            # A box that opens with other prose is the story, with a wall somewhere within it.
            opens = any(b in worded for b in blocks if b.index <= prose[0].index)
            is_mostly = 2 * len(worded.intersection(prose)) >= len(prose)
            if box in around_headline:
                if is_wall is _asks_consent and is_mostly and _is_all_notice(box, headline):
                    yield box
            elif opens and (is_mostly or len(prose) <= 2) and is_wall(box, blocks, words):
                yield box


def _boxes_around(block: Block, layout: Layout) -> Iterator[Element]:
    return takewhile(lambda box: len(layout.spans[box]) <= 60, outwards(block.element, _DEEPEST))


def _asks_consent(box: Element, blocks: list[Block], words: regex.Pattern[str]) -> bool:
    return not names_of(box).isdisjoint(_CONSENT_NAMES) or any(map(_AGREE.match, _buttons(box)))


def _asks_payment(box: Element, blocks: list[Block], words: regex.Pattern[str]) -> bool:
    mentions = sum(len(words.findall(block.text)) for block in blocks)
    if not names_of(box).isdisjoint(_PAYWALL_NAMES):
        # Sites also give the name `paywall` to the paragraphs that subscribers see.
        return mentions >= 2
    is_headed = blocks[0].length <= _LONGEST_LABEL and words.search(blocks[0].text) is not None
    return mentions >= 2 and (is_headed or any(map(words.search, _buttons(box))))


def _is_all_notice(box: Element, headline: Element | None) -> bool:
    """Say whether the headline itself belongs to a consent notice, rather than to a story."""
    is_dated = next(box.iter("time"), None) is not None
    own_buttons = (label for label in _buttons(box, unless_in=_CONSENT_NAMES))
    return not is_dated and any(map(_AGREE.match, own_buttons))


def _buttons(box: Element, unless_in: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield the labels of a box's buttons and of its links that stand alone."""
    for control in box.iter("button", "input", "a"):
        if control.tag == "a" and (control.tail or "").strip(" \n\t|·"):
            continue
        between = takewhile(lambda outer: outer is not box, control.iterancestors())
        if unless_in and any(names_of(outer) & unless_in for outer in between):
            continue
        label = "".join(control.itertext()).strip() or control.get("value", "")
        if len(label) <= _LONGEST_LABEL:
            yield label


def _other_stories(layout: Layout, headline: Element | None) -> Iterator[Element]:
    """Yield the boxes that are built like the headline's own, each with a headline and prose."""
    if headline is None:
        return
    below = layout.blocks[layout.spans[headline].stop :]
    first = next((block for block in below if block.is_prose), None)
    if first is None:
        return
    around = [box for box in headline.iterancestors() if first.index in layout.spans[box]]
    own = next((box for box in around if box.tag == "article"), around[0])
    title = layout.text(headline)
    after = layout.spans[own].stop
    for box in headline.getroottree().iter(str(own.tag)):
        span = layout.spans.get(box)
        if not span or span.start < after:
            continue
        is_alike = box.tag == "article" or first_class(box) == first_class(own) != ""
        opening = takewhile(
            lambda block: not block.is_prose or block.is_heading, layout.inside(box)
        )
        headings = [block for block in islice(opening, 6) if block.is_heading]
        if is_alike and any(b.text != title and _is_headline(b, headline, box) for b in headings):
            after = span.stop
            yield box


def _is_headline(heading: Block, headline: Element, box: Element) -> bool:
    """Tell another story's headline from a subheading, and from an entry in a live report."""
    if heading.element.tag == headline.tag or heading.linked > 0.8:
        return True
    is_styled_alike = first_class(heading.element) == first_class(headline) != ""
    is_beside = box.getparent() in list(headline.iterancestors())[1:3]
    return is_styled_alike or (box.tag == "article" and is_beside)
