"""One page, with what several extractors need to know about it worked out once."""

from functools import cached_property

from uwm.news.blocks import Block, common_ancestor, lay_out
from uwm.news.exclusions import find_excluded
from uwm.news.features import Measures
from uwm.news.headline import find_headline
from uwm.news.metadata import Metadata
from uwm.news.regions import Regions, Teasers
from uwm.news.scripts import ScriptData
from uwm.news.site import SiteNames
from uwm.news.story import find_story
from uwm.news.text import tidy
from uwm.ontology.locales import page_locale
from uwm.page import Element, Page

_NEAR = 25
"""How many blocks the head of an article may take, where the story does not mark its end."""
_ABOVE = 6
_BELOW = 8
_SHORTEST_BODY = 200


class AnalysedPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = page.root
        self.metadata = Metadata(page)
        self.layout = lay_out(page.root)
        self.site = SiteNames(page, self.metadata)
        declared = page.language or self.metadata.tag("og:locale", "content-language")
        self.locale = page_locale(None, declared or None, page.url)

    @cached_property
    def window_title(self) -> str:
        return tidy(self.root.findtext("head/title") or self.root.findtext(".//title"))

    @cached_property
    def declared_titles(self) -> list[str]:
        """The titles in the page's metadata, without the site's name."""
        titles = [self.window_title, self.metadata.tag("og:title")]
        titles += [tidy(node.get("headline")) for node in self.metadata.stories[:1]]
        return [self.site.strip_from(title) for title in titles if title]

    @cached_property
    def headline(self) -> Element | None:
        return find_headline(self.layout, self.declared_titles, self.site)

    @cached_property
    def story(self) -> list[Block]:
        return find_story(self.measures)

    @cached_property
    def text(self) -> str:
        """The story as shown, or the copy in its data if the page shows less than half of that."""
        shown = "\n".join(block.text for block in self.story)
        declared = self.metadata.article_body
        if not declared and len(shown) < _SHORTEST_BODY:
            declared = self.scripts.own_text()
        return declared if len(declared) > max(2 * len(shown), _SHORTEST_BODY) else shown

    @cached_property
    def scripts(self) -> ScriptData:
        return ScriptData(self.page, self.declared_titles)

    @cached_property
    def measures(self) -> Measures:
        declared = [self.metadata.tag("og:description"), self.metadata.tag("description")]
        declared.append(self.metadata.article_body)
        return Measures(self.layout, self.headline, self.excluded, " ".join(declared))

    @cached_property
    def excluded(self) -> set[Block]:
        return find_excluded(self.layout, self.headline)

    @cached_property
    def teasers(self) -> Teasers:
        return Teasers(self.layout, self.headline)

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.layout, self.headline)

    @cached_property
    def head(self) -> range:
        """The indexes of the blocks from the headline to the story's first paragraph."""
        if self.headline is None:
            first = self.story[0].index if self.story else 0
            return range(max(0, first - 5), first)
        start = self.layout.spans[self.headline].stop
        prose = (block.index for block in self.story if block.index >= start and block.is_prose)
        return range(start, min(next(prose, start + _NEAR), start + 4 * _NEAR))

    @cached_property
    def surroundings(self) -> list[Block]:
        """The blocks where an article's byline and date may stand, the likeliest first."""
        blocks = self.layout.blocks
        top = self.head.start if self.headline is None else self.layout.spans[self.headline].start
        end = self.story[-1].index if self.story else self.head.stop
        near = [
            *blocks[self.head.start : self.head.stop + 3],
            *reversed(blocks[max(0, top - _ABOVE) : top]),
            *blocks[max(0, end - 1) : end + _BELOW],
        ]
        return [block for block in dict.fromkeys(near) if not self.is_elsewhere(block.element)]

    def is_elsewhere(self, element: Element) -> bool:
        """Say whether an element belongs to a comment, another story or the page's footer."""
        span = self.layout.spans.get(element)
        if span is None:
            return False
        regions = self.regions.of(element)
        # An article's own footer may date it, so only what follows its frame is the page's.
        return (
            "comment" in regions
            or ("margin" in regions and span.start >= self._frame.stop)
            or element in self.teasers
            or not self.excluded.isdisjoint(self.layout.blocks[span.start : span.stop][:1])
        )

    @cached_property
    def _frame(self) -> range:
        """The indexes of the blocks in the smallest element that has both headline and story."""
        if self.headline is None or not self.story:
            return range(len(self.layout.blocks))
        return self.layout.spans[common_ancestor(self.headline, self.story[-1].element)]
