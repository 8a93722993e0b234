"""Random tables, and random queries over them in which every variable is bound."""

import itertools
from datetime import UTC, datetime

from tests.support.naive_kif import ORDERS, SUMS, Key, Naive, Sym, Var, occurrences
from uwm.config.loading import make_settings

SCHEMA = {
    "flats": {"price": "number", "beds": "number", "area": "string", "garden": "boolean"},
    "areas": {"name": "string", "limit": "number", "opened": "date"},
}
_NUMBERS = [0.0, 1.0, 2.0, -1.5, 0.1, 0.30000000000000004, 1e308, -1e200, 5e-324, 2.0**53]
_STRINGS = ["", "a", "A", "B", "Straße", "STRASSE", "İ", "ς", "Σ", "é", "z", "\uffee", "😀"]
_STRINGS += ["50%_\\", 'it\'s "so"', "a ", "\x01\n"]
_DATES = [
    datetime(*day, tzinfo=UTC) for day in [(987, 6, 5), (2026, 1, 1), (2026, 1, 1, 0, 0, 0, 1)]
]
_WRITTEN_DATES = ["2026-01-01", "2026-01-01T01:00:00+01:00", "2025-12-31T23:59:59Z", "0987-06-05"]


def settings_for_schema(url, folder):
    relations = []
    for name, attributes in SCHEMA.items():
        rules = "".join(f"{type_} {attribute} = x\n" for attribute, type_ in attributes.items())
        (folder / f"{name}.rules").write_text(rules)
        relations.append({"name": name, "rules": [f"{name}.rules"]})
    return make_settings({"store": {"url": url}, "relation": relations}, folder)


class World:
    """A few values of each type, so that rows and constants often meet."""

    def __init__(self, random):
        self.random = random
        self.domains = {
            "number": [None, 1.0, *random.sample([n for n in _NUMBERS if n != 1], 2)],
            "string": [None, *_STRINGS[(start := random.randrange(len(_STRINGS) - 2)) : start + 3]],
            "boolean": [None, True, False],
            "date": [None, *_DATES],
        }
        self._names = itertools.count()

    def row(self, relation):
        row = {name: self.random.choice(self.domains[t]) for name, t in SCHEMA[relation].items()}
        return row | {"link": f"https://example.org/{next(self._names)}"}

    def tables(self, size=7):
        return {relation: [self.row(relation) for _ in range(size)] for relation in SCHEMA}

    def evaluator(self, query):
        return Naive(query, SCHEMA, self.domains)

    def query(self, depth=2):
        head = self._new_variables(3)
        body = self._binding(head, [], depth)
        match self.random.randrange(12):
            case 0:
                return ("cardinality", ("kappa", head, body))
            case 1:
                return ("the", head[0], self._hiding(head[1:], body))
            case 2:
                return self._condition([], depth + 1)
            case 3:
                return ("setofall", ("listof", *head, self._term("number", head, 0, 1)), body)
            case 4:
                total = Var(f"c{next(self._names)}", "calculated")
                definition = ("=", total, self._term("number", head, depth, 1))
                return ("kappa", (*head, total), ("and", definition, body))
            case 5:
                return ("setofall", head[0], self._hiding(head[1:], body))
        return ("kappa", head, body)

    def with_other_constants(self, expression):
        """Return a query that mostly has the same shape."""
        match expression:
            case tuple() if isinstance(expression[0], str):
                return (expression[0], *map(self.with_other_constants, expression[1:]))
            case float() if expression in self.domains["number"]:
                return self.random.choice(self.domains["number"][1:])
            case Sym():
                return self._symbol()
            case str() if expression in _WRITTEN_DATES:
                return self.random.choice(_WRITTEN_DATES)
            case str() if expression in self.domains["string"]:
                return self.random.choice(self.domains["string"][1:])
        return expression

    def _new_variables(self, most):
        types = ["number", "number", "string", "string", "boolean", "date"]
        chosen = self.random.choices(types, k=self.random.randint(1, most))
        return tuple(Var(f"v{next(self._names)}", type_) for type_ in chosen)

    def _hiding(self, variables, body):
        """Quantify the variables, or at times leave that implicit."""
        repeated = all(occurrences(body).count(var) > 1 for var in variables)
        implicit = not variables or (repeated and self.random.random() < 0.7)
        return body if implicit else ("exists", variables, body)

    def _symbol(self):
        text = self.random.choice(self.domains["string"][1:]) or "a"
        return Sym(self.random.choice([text, text.upper(), text.lower()]))

    def _constant(self, type_):
        if self.random.random() < 0.1:
            return None
        if type_ == "date":
            return self.random.choice(_WRITTEN_DATES)
        if type_ == "string" and self.random.random() < 0.5:
            return self._symbol()
        strangers = {"number": _NUMBERS, "string": _STRINGS}.get(type_)
        unusual = strangers and self.random.random() < 0.2
        return self.random.choice(strangers if unusual else self.domains[type_][1:])

    def _term(self, type_, bound, depth, sums=0.3):
        random = self.random
        if type_ == "number" and random.random() < sums:
            operands = (self._term(type_, bound, depth) for _ in range(random.randint(1, 3)))
            return (random.choice(list(SUMS)), *operands)
        if depth > 0 and type_ != "date" and random.random() < 0.12:
            var = Var(f"v{next(self._names)}", type_)
            body = self._binding((var,), bound, depth - 1)
            counted = type_ == "number" and random.random() < 0.5
            return ("cardinality", ("setofall", var, body)) if counted else ("the", var, body)
        fitting = [var for var in bound if var.type == type_]
        return (
            random.choice(fitting) if fitting and random.random() < 0.5 else self._constant(type_)
        )

    def _atom(self, wanted, bound):
        """Return an atom that binds the first of `wanted`, and those that it leaves unbound."""
        random = self.random
        fitting = [r for r in SCHEMA if not wanted or wanted[0].type in SCHEMA[r].values()]
        relation = random.choice(fitting)
        given, left = {}, []
        for var in wanted:
            free = [
                n for n, type_ in SCHEMA[relation].items() if type_ == var.type and n not in given
            ]
            if free:
                given[random.choice(free)] = var
            else:
                left.append(var)
        known = [*bound, *given.values()]
        for name, type_ in SCHEMA[relation].items():
            if name not in given and random.random() < 0.25:
                given[name] = self._term(type_, known, 0, 0.1)
        arguments = []
        for name, type_ in list(SCHEMA[relation].items())[: random.choice([0, 0, 1, 2, 3])]:
            arguments.append(given.pop(name, Var(f"v{next(self._names)}", type_)))
        arguments += [part for name, term in given.items() for part in (Key(name), term)]
        return (relation, *arguments), left

    def _binding(self, wanted, bound, depth):
        """Return a sentence that binds `wanted`."""
        random = self.random
        roll = random.random()
        if depth > 0 and roll < 0.15:
            return ("or", *(self._binding(wanted, bound, depth - 1) for _ in range(2)))
        if depth > 0 and roll < 0.35:
            hidden = self._new_variables(1)
            return self._hiding(hidden, self._binding((*wanted, *hidden), bound, depth - 1))
        parts, known, left = [], list(bound), list(wanted)
        while left:
            if left[0].type != "date" and random.random() < 0.12:
                values = random.sample(self.domains[left[0].type], 2)
                values += [var for var in known if var.type == left[0].type][:1]
                part, left = ("member", left[0], ("setof", *values)), left[1:]
            else:
                part, left = self._atom(left, known)
            parts.append(part)
            known = [*bound, *(var for var in wanted if var not in left)]
        parts += [self._condition(known, depth) for _ in range(random.choice([0, 1, 1, 2]))]
        random.shuffle(parts)
        return parts[0] if len(parts) == 1 else ("and", *parts)

    def _condition(self, bound, depth):
        """Return a sentence with no unbound variables."""
        random = self.random
        roll = random.randrange(12) if depth > 0 else 11
        if roll == 0:
            return ("not", self._condition(bound, depth - 1))
        if roll in (1, 2, 3):
            name = random.choice(["and", "or", "or", "=>", "<=", "<=>", "<=>"])
            count = 2 if name == "<=>" else random.randint(2, 3)
            return (name, *(self._condition(bound, depth - 1) for _ in range(count)))
        if roll == 4:
            return ("not", self._atom([], bound)[0])
        if roll in (5, 6):
            inner = self._new_variables(1)
            body = self._binding(inner, bound, depth - 1)
            if roll == 5:
                some = self._hiding(inner, body)
                return random.choice([some, ("not", some)])
            consequence = self._condition([*bound, *inner], depth - 1)
            return ("forall", inner, ("=>", body, consequence))
        return self._comparison(bound, depth)

    def _comparison(self, bound, depth):
        random = self.random
        subject = random.choice(bound) if bound else self._term("number", [], depth)
        type_ = subject.type if bound else "number"
        names = ["=", "/=", "member"] + ([] if type_ == "boolean" else list(ORDERS))
        name = random.choice(names + (["contains"] * 2 if type_ == "string" else []))
        if name == "member" and depth > 0 and random.random() < 0.3:
            var = Var(f"v{next(self._names)}", type_)
            return (name, subject, ("setofall", var, self._binding((var,), bound, depth - 1)))
        others = [self._term(type_, bound, depth) for _ in range(random.randint(1, 3))]
        if name == "member":
            return (name, subject, ("setof", *others))
        if name in ORDERS and len(others) > 2:
            return (name, others[0], subject, others[1])
        return (name, *random.sample([subject, others[0]], 2))
