"""The linear-time matcher accepts just the pages that Lark's Earley parser does.

The oracle reads a page as a flat string of tokens. Each token carries its depth, which lets a plain
context-free grammar say that `any` stays inside its element.
"""

import random
from itertools import product

import pytest
from lark import Lark, UnexpectedInput
from lxml import etree

from uwm.errors import InputError
from uwm.ontology import load_rules
from uwm.page import Page
from uwm.wrapper import parse_wrapper
from uwm.wrapper.explaining import explain_page
from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.matcher import matched_records

TAGS, NAMES, DEPTH = "pq", "AB", 3


def random_symbols(chance, nesting=0):
    symbols = []
    for _ in range(chance.randint(0, 3 - nesting)):
        if nesting < 2 and chance.random() < 0.4:
            symbols.append((chance.choice(TAGS), random_symbols(chance, nesting + 1)))
        else:
            symbols.append(chance.choice(["any", "any", "text", "node", *NAMES]))
    return symbols


def random_tree(chance, depth=1):
    element = etree.Element(chance.choice(TAGS))
    if depth < DEPTH:
        element.text = chance.choice(["x", None, None])
        for _ in range(chance.randint(0, 2)):
            element.append(random_tree(chance, depth + 1))
            element[-1].tail = chance.choice(["x", None, None])
    return element


def as_wrapper(symbols):
    words = (s if isinstance(s, str) else f"{s[0]} {as_wrapper(s[1])} /{s[0]}" for s in symbols)
    return " ".join(words)


def as_tokens(element, depth=1):
    text = f"x{depth + 1}"
    inner = [as_tokens(child, depth + 1) + text * bool(child.tail) for child in element]
    tag = element.tag
    return f"{tag}{depth}{text * bool(element.text)}{''.join(inner)}{tag.upper()}{depth}"


def as_lark(grammar):
    """Each rule exists once for each depth of the element that it lies in."""
    rules = ["start: a0", 'never: "!"']

    def below(depth):
        return range(depth + 1, DEPTH + 1)

    def choice(options):
        rules.append(f"r{len(rules)}: {' | '.join(options) or 'never'}")
        return f"r{len(rules) - 1}"

    def element(tag, content, depth):
        pairs = [(inner, sequence(content, inner)) for inner in below(depth)]
        return choice(f'"{tag}{d}" {body} "{tag.upper()}{d}"' for d, body in pairs)

    def sequence(symbols, depth):
        names = [
            f"{s.lower()}{depth}" if isinstance(s, str) else element(*s, depth) for s in symbols
        ]
        return " ".join(names)

    for depth in range(DEPTH + 1):
        tokens = [f'"{letter}{d}" any{depth}' for letter, d in product("xpqPQ", below(depth))]
        texts = choice(f'"x{d}"' for d in below(depth))
        elements = " | ".join([element(tag, ["any"], depth) for tag in TAGS])
        rules.append(f"any{depth}: {' | '.join(['', *tokens])}")
        rules += [f"text{depth}: {texts}", f"node{depth}: {texts} | {elements}"]
        for name, alternatives in grammar.items():
            bodies = dict.fromkeys([sequence(each, depth) for each in alternatives])
            rules.append(f"{name.lower()}{depth}: {' | '.join(bodies)}")
    return Lark("\n".join(rules), parser="earley", lexer="basic", ambiguity="forest")


def accepts(parser, tokens):
    try:
        parser.parse(tokens)
    except UnexpectedInput:
        return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_both_accept_the_same_pages(seed):
    chance, verdicts = random.Random(seed), []
    while len(verdicts) < 200:
        grammar = {name: [random_symbols(chance) for _ in range(2)] for name in NAMES}
        lines = (f"{name} -> {' | '.join(map(as_wrapper, each))}" for name, each in grammar.items())
        text = "\n".join(["%record B", *lines])
        try:
            wrapper = parse_wrapper(text)
        except InputError:  # recursion that is not at an alternative's end
            continue
        oracle = as_lark(grammar)
        for tree in (random_tree(chance) for _ in range(10)):
            derives = bool(explain_page(Page(tree), load_rules(), wrapper).scores)
            assert derives == accepts(oracle, as_tokens(tree)), (text, as_tokens(tree))
            verdicts.append(derives)
    assert 20 < sum(verdicts) < 180


LOOPS = ("{0} -> any {1} {0} | any", "{0} -> {1} {0} | {2} {0} | node {0} | ε")
CONTENTS = ("any", "node node any", "any q any /q any", "any p_class(a*) node node any /p any")


def random_loops(chance):
    def elements(*contents):
        tags = [chance.choice(TAGS) for _ in range(chance.randint(1, 2))]
        tests = ("", "", "_class(a)", "_class")
        return " | ".join(f"{t}{chance.choice(tests)} {chance.choice(contents)} /{t}" for t in tags)

    return "\n".join(
        [
            "%record Record",
            "Page -> any List Page | any",
            f"List -> {elements('Items')}",
            chance.choice(LOOPS).format("Items", *chance.sample(["Record", "Group"], 2)),
            f"Group -> {elements('Items', *CONTENTS)}",
            f"Record -> {elements('Items', *CONTENTS * 2)}",
        ]
    )


def test_a_grammar_of_plain_loops_gives_the_records_that_the_search_does():
    chance, total = random.Random(0), 0
    for _ in range(1000):
        wrapper = parse_wrapper(random_loops(chance))
        root = random_tree(chance, depth=-3)
        for element in root.iterdescendants():
            element.tag = chance.choice([element.tag] * 9 + ["template"])
            element.attrib.update(chance.choice([{}, {"class": "a"}, {"class": "b ab"}]))
        searched = matched_records(Machine(wrapper.productions, ["Record"]), root)
        found = wrapper.regions(Page(root))
        assert [each.nodes for each in found] == [each.nodes for each in searched], str(wrapper)
        total += len(found)
    assert total > 100
