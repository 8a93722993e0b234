"""`uwm learn`"""

from pathlib import Path
from typing import Annotated

import typer

from uwm.cli.listings import (
    SEE_EXPLAIN,
    AllColumns,
    Pages,
    Render,
    no_records,
    nothing_found,
    open_page,
)
from uwm.cli.options import Encoding, Examples, Item, RuleSets, Url, parse_examples
from uwm.cli.output import say
from uwm.errors import InputError, UwmError

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write it; - for stdout.")
]

_UNLIKE = "If it lists some, they are unlike the other pages' records: learn it by itself."


def learn(
    pages: Pages,
    output: Output,
    rules: RuleSets = None,
    url: Url = None,
    encoding: Encoding = None,
    render: Render = False,
    example: Examples = None,
    item: Item = None,
    all_columns: AllColumns = False,
) -> None:
    """Write the wrapper of the site that the pages come from, to read, edit and run.

    One page is enough. More pages make a wrapper that allows for more kinds of record.

    Example: uwm learn page1.html page2.html --rules real-estate -o flats.wrapper
    """
    from uwm.ontology import load_rules
    from uwm.wrapper import learner

    domain, examples = load_rules(*rules or ()), parse_examples(example)
    read = {argument: open_page(argument, url, encoding, render) for argument in pages}
    if output.exists() and any(Path(page).exists() and output.samefile(page) for page in read):
        raise InputError(f"{output} is one of the pages. Give -o another name.")
    wrapper = learner.learn(
        [*read.values()], domain, examples=examples, item=item, all_columns=all_columns
    )
    found = {argument: wrapper.extract(page) for argument, page in read.items()}
    rows = [row for each in found.values() for row in each]
    total = len(rows)
    for argument, page in read.items():
        if not found[argument]:
            say(no_records(argument, page, render, advice=_UNLIKE if rows else SEE_EXPLAIN))
    if rules and (remark := nothing_found(domain, rows)):
        say(remark)
    if output == Path("-"):
        print(wrapper, end="")
    elif not total and output.is_file() and output.stat().st_size:
        raise UwmError(f"{output} is left as it was, since the new wrapper would find nothing.")
    else:
        _write(output, str(wrapper))
        say(f"Wrote {output}, which finds {total} record{'s' * (total != 1)}.")


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
