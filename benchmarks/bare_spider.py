"""The peer of `benchmarks.crawl`: Scrapy with selectors written for that one site."""

import scrapy


class Flats(scrapy.Spider):
    name = "flats"

    def __init__(self, url):
        super().__init__(start_urls=[url])

    def parse(self, response):
        for card in response.css("div.card"):
            yield {
                "title": card.css("h3 a::text").get(),
                "link": response.urljoin(card.css("h3 a::attr(href)").get()),
                "price": float(card.css("span.rent::text").re_first(r"[0-9.]+")),
                "beds": float(card.css("span.size::text").re_first(r"[0-9]")),
            }
        if following := response.css("a[rel=next]::attr(href)").get():
            yield response.follow(following)
