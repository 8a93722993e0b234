"""`uwm extract`"""

from uwm.cli.listings import Pages, Render, WrapperFile, no_records, open_page
from uwm.cli.options import Encoding, Locale, RowFormat, RuleSets, Url
from uwm.cli.output import print_rows, say
from uwm.formats import Format


def extract(
    pages: Pages,
    rules: RuleSets = None,
    url: Url = None,
    wrapper: WrapperFile = None,
    format: RowFormat = Format.TABLE,
    encoding: Encoding = None,
    locale: Locale = None,
    render: Render = False,
) -> None:
    """Print the records that pages list. Needs no settings and no store.

    Without --wrapper, each page is learned by itself, so pages may come from different sites.

    Example: uwm extract flats.html --rules real-estate --format csv
    """
    from collections.abc import Iterator

    from uwm.ontology import load_rules
    from uwm.wrapper import learn, load_wrapper
    from uwm.wrapper.wrappers import Row

    domain = load_rules(*rules or ())
    stored = load_wrapper(wrapper, domain) if wrapper else None
    if stored and (unread := sorted({*stored.positions} - {rule.name for rule in domain})):
        say(f"{wrapper} also places {', '.join(unread)}. To read that, name its --rules.")

    def rows() -> Iterator[Row]:
        for argument in pages:
            page = open_page(argument, url, encoding, render)
            found = (stored or learn([page], domain)).extract(page, locale=locale)
            if not found:
                say(no_records(argument, page, render, wrapper))
            yield from found

    print_rows([rule.name for rule in domain], rows(), format)
