"""One page, with what several extractors need to know about it worked out once."""

from functools import cached_property

from uwm.news.blocks import Block, lay_out
from uwm.news.headline import find_headline
from uwm.news.metadata import Metadata
from uwm.news.opinion import Opinion
from uwm.news.places import Places
from uwm.news.site import SiteNames
from uwm.news.story import common_ancestor, find_story, is_prose
from uwm.news.text import tidy
from uwm.page import Element, Page

_NEAR = 25
"""How many blocks the head of an article may take, where the story does not mark its end."""
_ABOVE = 6
_BELOW = 8


class AnalysedPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = page.root
        self.metadata = Metadata(page.root)
        self.layout = lay_out(page.root)
        self.site = SiteNames(self.metadata, page.url)
        self.trafilatura = Opinion(page)

    @cached_property
    def window_title(self) -> str:
        return tidy(self.root.findtext("head/title") or self.root.findtext(".//title"))

    @cached_property
    def headline(self) -> Element | None:
        titles = [self.window_title, self.metadata.tag("og:title")]
        titles += [tidy(node.get("headline")) for node in self.metadata.stories[:1]]
        return find_headline(self.layout, [self.site.strip_from(t) for t in titles], self.site)

    @cached_property
    def story(self) -> list[Block]:
        return find_story(self.layout, self.headline, self.trafilatura.text)

    @cached_property
    def places(self) -> Places:
        return Places(self.headline)

    @cached_property
    def head(self) -> range:
        """The indexes of the blocks from the headline to the story's first paragraph."""
        if self.headline is None:
            first = self.story[0].index if self.story else 0
            return range(max(0, first - 5), first)
        start = self.layout.spans[self.headline].stop
        prose = (block.index for block in self.story if block.index >= start and is_prose(block))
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
        return [block for block in dict.fromkeys(near) if not self._is_elsewhere(block)]

    def _is_elsewhere(self, block: Block) -> bool:
        """An article's own footer may date it. The page's footer, or a teaser, does not."""
        places = self.places.of(block.element)
        return "comment" in places or ("margin" in places and block.index >= self._frame.stop)

    @cached_property
    def _frame(self) -> range:
        """The indexes of the blocks in the smallest element that has both headline and story."""
        if self.headline is None or not self.story:
            return range(len(self.layout.blocks))
        return self.layout.spans[common_ancestor(self.headline, self.story[-1].element)]
