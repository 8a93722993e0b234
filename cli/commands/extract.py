"""`uwm extract`"""

from __future__ import annotations

from typing import TYPE_CHECKING

from uwm.cli.listings import (
    AllColumns,
    Pages,
    Render,
    WrapperFile,
    given_wrapper,
    no_records,
    nothing_found,
    open_page,
)
from uwm.cli.options import (
    Encoding,
    Examples,
    Item,
    Locale,
    RowFormat,
    RuleSets,
    Url,
    parse_examples,
)
from uwm.cli.output import print_rows, say
from uwm.formats import Format

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from uwm.ontology import Rules
    from uwm.page import Page
    from uwm.wrapper import Wrapper
    from uwm.wrapper.wrappers import Row


def extract(
    pages: Pages,
    rules: RuleSets = None,
    url: Url = None,
    wrapper: WrapperFile = None,
    format: RowFormat = Format.TABLE,
    encoding: Encoding = None,
    locale: Locale = None,
    render: Render = False,
    example: Examples = None,
    item: Item = None,
    all_columns: AllColumns = False,
) -> None:
    """Print the records that pages list, or the item that each is about. Needs no settings.

    Without --wrapper, each page is learned by itself, so pages may come from different sites.

    Example: uwm extract flats.html --rules real-estate --format csv

    Example: uwm extract jobs.html --example "company=Acme Ltd" --all
    """
    from uwm.ontology import load_rules
    from uwm.ontology.relations import attributes_of, with_examples
    from uwm.wrapper import learn

    examples = parse_examples(example)
    domain = with_examples(load_rules(*rules or ()), examples)
    stored = given_wrapper(wrapper, domain, examples, item)
    if stored and (unread := sorted({*stored.positions} - {rule.name for rule in stored.rules})):
        say(f"{wrapper} also places {', '.join(unread)}. To read that, name its --rules.")
    opened = (open_page(argument, url, encoding, render) for argument in pages)
    work: Iterable[tuple[Page, Wrapper]]
    if stored:
        work = ((page, stored.with_all_columns(page) if all_columns else stored) for page in opened)
    elif examples:
        work = _taught(list(opened), domain, examples, item, all_columns)
    else:
        work = (
            (page, learn([page], domain, item=item, all_columns=all_columns)) for page in opened
        )
    names = dict.fromkeys(attributes_of(stored.rules if stored else domain))
    if all_columns:  # The heading needs every page's columns.
        work = list(work)
        names |= {name: None for _, each in work for name in attributes_of(each.rules)}
    filled: Row = {}

    def rows() -> Iterator[Row]:
        for argument, (page, each) in zip(pages, work, strict=True):
            found = each.extract(page, locale=locale)
            if not found:
                say(no_records(argument, page, render, wrapper))
            for row in found:
                filled.update({name: value for name, value in row.items() if value is not None})
                yield names | row

    has_rows = print_rows(list(names), rows(), format)
    # Without --rules, the user has not asked for a link or a picture.
    if has_rows and rules and (remark := nothing_found(domain, [filled], wrapper)):
        say(remark)


def _taught(
    pages: Sequence[Page],
    rules: Rules,
    examples: Mapping[str, str],
    item: bool | None,
    all_columns: bool,
) -> list[tuple[Page, Wrapper]]:
    """Teach the first page that shows the examples, and carry its columns over to the others."""
    from functools import partial

    from uwm.wrapper.fields import ExampleError
    from uwm.wrapper.learner import Precedent, analyse

    run = partial(analyse, rules=rules, examples=examples, item=item, all_columns=all_columns)
    errors = []
    for page in pages:
        try:
            taught = run([page]).wrapper
        except ExampleError as error:
            errors.append(error)
            continue
        precedent = Precedent(wrapper=taught)
        return [
            (each, taught if each is page else run([each], precedent=precedent).wrapper)
            for each in pages
        ]
    raise errors[0]
