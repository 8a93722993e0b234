"""What `uwm add` and `uwm edit` share: their options, and choosing a relation for a page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from uwm.ontology import Relation
    from uwm.page import Page

Every = Annotated[
    str | None,
    typer.Option("--every", metavar="D", help='How often to crawl, such as 15m, or "never".'),
]
Delay = Annotated[
    str | None, typer.Option("--delay", metavar="D", help="Between requests, such as 500ms.")
]
Details = Annotated[
    bool | None,
    typer.Option("--details/--no-details", help="Also read each new record's own page."),
]
RenderPages = Annotated[
    bool | None, typer.Option("--render/--no-render", help="Let a browser run its JavaScript.")
]
Preview = Annotated[
    bool, typer.Option("--preview/--no-preview", help="Fetch the page, and show its records.")
]


def suggest_relation(page: Page, relations: Mapping[str, Relation]) -> dict[str, str]:
    """Return a source's key `relation` or `rules`, or neither if nothing fits the page."""
    from uwm.config.source import relation_name_for
    from uwm.ontology import load_rules
    from uwm.ontology.relations import BUILT_IN
    from uwm.ontology.rule_sets import shipped_rule_sets
    from uwm.wrapper.suggesting import suggest_rule_set

    own = {name: each for name, each in relations.items() if name not in BUILT_IN}
    for name, relation in own.items():
        if _regexps_match(relation, page):
            return {"relation": name}
    # The slash keeps a shipped set apart from a relation of its name.
    candidates = {name: relation.rules for name, relation in own.items()}
    candidates |= {f"/{name}": load_rules(name) for name in shipped_rule_sets()}
    best = suggest_rule_set(page, candidates)
    if best is None:
        return {}
    name = relation_name_for(best[1:]) if best.startswith("/") else best
    return {"relation": name} if name in own else {"rules": best[1:]}


def _regexps_match(relation: Relation, page: Page) -> bool:
    """Rules that are all regexps were written for one kind of page, so their matches settle it."""
    from uwm.ontology import Datatype
    from uwm.wrapper import learn

    own = [rule for rule in relation.rules if not rule.extra]
    names = [rule.name for rule in own if rule.pattern and rule.datatype is not Datatype.BOOLEAN]
    if not names or any(rule.datatype.is_named for rule in own):
        return False
    rows = learn([page], relation.rules).extract(page)
    matched = [name for name in names if 2 * sum(r[name] is not None for r in rows) > len(rows)]
    return 2 * len(matched) > len(names)
