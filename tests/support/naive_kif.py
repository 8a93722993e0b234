"""KIF by brute force, straight from the manual, sharing no code with the compiler.

An expression is a tuple, a value, or a `Var` or `Sym`. A variable takes every value of its type.
"""

import itertools
import math
import operator
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Var:
    name: str
    type: str  # a key of the domains, or "calculated"


@dataclass(frozen=True)
class Sym:
    text: str


@dataclass(frozen=True)
class Key:
    attribute: str


ORDERS = {"<": operator.lt, ">": operator.gt, "=<": operator.le, ">=": operator.ge}
SUMS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
CONNECTIVES = ("and", "or", "not", "=>", "<=", "<=>")
BINDERS = ("exists", "forall", "kappa", "setofall", "the")


def write(expression):
    match expression:
        case tuple() if expression and isinstance(expression[0], str):
            return f"({' '.join([expression[0], *map(write, expression[1:])])})"
        case tuple():
            return f"({' '.join(map(write, expression))})"
        case Var():
            return f"?{expression.name}"
        case Key():
            return f":{expression.attribute}"
        case Sym():
            return "'" + "".join(c if c.isalnum() else f"\\{c}" for c in expression.text)
        case str():
            return '"' + "".join(f"\\{c}" if c in '"\\' else c for c in expression) + '"'
        case float():
            return repr(expression)
    return {True: "true", False: "false", None: "bottom"}[expression]


def occurrences(expression):
    if isinstance(expression, tuple):
        return [var for item in expression for var in occurrences(item)]
    return [expression] if isinstance(expression, Var) else []


def parts(expression):
    if isinstance(expression, tuple):
        yield expression
        for item in expression:
            yield from parts(item)


def plain(value, other):
    """Return a value as it compares with another."""
    if isinstance(value, Sym):
        return value.text.casefold()
    if isinstance(value, str) and isinstance(other, Sym):
        return value.casefold()
    if isinstance(value, str) and isinstance(other, datetime):
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return value


def equal(left, right):
    return plain(left, right) == plain(right, left)


def calculate(name, operands):
    if len(operands) == 1:
        operands = [1.0 if name in "*/" else 0.0, *operands]
    result = operands[0]
    for operand in operands[1:]:
        if result is None or operand is None or (name == "/" and operand == 0):
            return None
        result = SUMS[name](result, operand)
        if not math.isfinite(result):
            return None
    return result


class Naive:
    """Evaluates one query, in which no two variables share a name."""

    def __init__(self, query, columns, domains):
        self.query, self.columns, self.domains = query, columns, domains
        declared = {
            var for part in parts(query) if part[0] in BINDERS for var in occurrences(part[1])
        }
        self.implicit = {}
        for var in dict.fromkeys(occurrences(query)):
            if var not in declared:
                self.implicit.setdefault(id(self._smallest_sentence(var)), []).append(var)

    def _smallest_sentence(self, var):
        operators = {*self.columns, *ORDERS, *CONNECTIVES, "exists", "forall"}
        operators |= {"=", "/=", "member", "contains"}
        total = occurrences(self.query).count(var)
        holding = [
            part
            for part in parts(self.query)
            if part[0] in operators and occurrences(part).count(var) == total
        ]
        return holding[-1]

    def answer(self, tables):
        self.tables = tables
        if self.query[0] in ("kappa", "setofall"):
            return self.rows(self.query, {})
        if self.query[0] in ("the", "cardinality"):
            return {(self.value(self.query, {}),)}
        return {(self.holds(self.query, {}),)}

    def assignments(self, variables, body, values):
        ordinary = [var for var in dict.fromkeys(variables) if var.type != "calculated"]
        calculated = [var for var in dict.fromkeys(variables) if var.type == "calculated"]
        for chosen in itertools.product(*(self.domains[var.type] for var in ordinary)):
            known = {**values, **dict(zip(ordinary, chosen, strict=True))}
            # There are too many numbers to try, so these take the value they are said to equal.
            for var in calculated:
                term = next(p[2] for p in parts(body) if p[0] == "=" and p[1] == var)
                known[var] = self.value(term, known)
            yield known

    def rows(self, comprehension, values):
        name, head, body = comprehension
        if name != "kappa":
            head = head[1:] if isinstance(head, tuple) and head[0] == "listof" else (head,)
        return {
            tuple(self.value(term, known) for term in head)
            for known in self.assignments(occurrences(head), body, values)
            if self.holds(body, known)
        }

    def value(self, term, values):
        match term:
            case Var():
                return values[term]
            case ("cardinality", rows):
                return float(len(self.rows(rows, values)))
            case ("the", _, _):
                rows = self.rows(term, values)
                return next(iter(rows))[0] if len(rows) == 1 else None
            case (name, *operands):
                return calculate(name, [self.value(operand, values) for operand in operands])
        return term

    def holds(self, sentence, values):
        if isinstance(sentence, bool):
            return sentence
        if implicit := self.implicit.get(id(sentence)):
            tries = self.assignments(implicit, sentence, values)
            return any(self._holds(sentence, known) for known in tries)
        return self._holds(sentence, values)

    def _holds(self, sentence, values):
        name, *arguments = sentence
        if name in self.columns:
            return self._has_row(name, arguments, values)
        if name in CONNECTIVES:
            return self._connect(name, arguments, values)
        if name in ("exists", "forall"):
            variables, body = arguments
            truths = (self.holds(body, k) for k in self.assignments(variables, body, values))
            return any(truths) if name == "exists" else all(truths)
        if name == "member":
            element, collection = self.value(arguments[0], values), arguments[1]
            if collection[0] == "setof":
                return any(equal(element, self.value(item, values)) for item in collection[1:])
            return any(equal(element, item) for (item,) in self.rows(collection, values))
        return self._compare(name, [self.value(argument, values) for argument in arguments])

    def _connect(self, name, operands, values):
        truths = (self.holds(operand, values) for operand in operands)
        if name in ("and", "or"):
            return all(truths) if name == "and" else any(truths)
        first, *rest = truths
        match name:
            case "not":
                return not first
            case "=>":
                return rest[-1] or not all([first, *rest[:-1]])
            case "<=":
                return first or not all(rest)
        return first == rest[0]

    def _compare(self, name, operands):
        if name in ("=", "/="):
            return equal(*operands) == (name == "=")
        if None in operands:
            return False
        if name == "contains":
            text, part = (plain(operand, Sym("")) for operand in operands)
            return part in text
        pairs = itertools.pairwise(operands)
        return all(ORDERS[name](plain(a, b), plain(b, a)) for a, b in pairs)

    def _has_row(self, relation, arguments, values):
        wanted, positions, rest = {}, iter(self.columns[relation]), iter(arguments)
        for argument in rest:
            if isinstance(argument, Key):
                wanted[argument.attribute] = self.value(next(rest), values)
            else:
                wanted[next(positions)] = self.value(argument, values)
        return any(
            all(equal(row[name], value) for name, value in wanted.items())
            for row in self.tables[relation]
        )
