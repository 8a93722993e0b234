"""Which variable each `?name` stands for, and where those without a quantifier get one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from uwm.kif.forms import COMPREHENSIONS, QUANTIFIERS, read_binder
from uwm.kif.logic import Var
from uwm.kif.syntax import Expression, Form, Variable, operator_of


class Scopes:
    """Follows one reading of an expression, in which each occurrence is looked up once.

    A variable that nothing declares is existential at the smallest sentence that holds all its
    occurrences: the first to end once they have all been seen, that began before the first.
    """

    def __init__(self, expression: Expression) -> None:
        self._declared: dict[str, Var] = {}
        self._occurrences: dict[str, list[Variable]] = defaultdict(list)
        self._find_undeclared(expression, frozenset())
        self._undeclared = {
            name: Var(first.written, first.offset)
            for name, (first, *_) in self._occurrences.items()
        }
        self._unseen = {name: len(places) for name, places in self._occurrences.items()}
        self._complete: list[Var] = []

    @contextmanager
    def declaring(self, variables: Mapping[str, Variable]) -> Iterator[frozenset[Var]]:
        """Give these names new variables within the block."""
        outer = self._declared
        new = {name: Var(written.written, written.offset) for name, written in variables.items()}
        self._declared = outer | new
        yield frozenset(new.values())
        self._declared = outer

    def look_up(self, variable: Variable) -> Var:
        """Return what one occurrence stands for."""
        name = variable.name
        if name in self._declared:
            return self._declared[name]
        self._unseen[name] -= 1
        if not self._unseen[name]:
            self._complete.append(self._undeclared[name])
        return self._undeclared[name]

    def close(self, sentence: Expression) -> frozenset[Var]:
        """Return the variables that are existential at a sentence which has just been read."""
        closed = frozenset(var for var in self._complete if var.offset >= sentence.offset)
        if closed:
            self._complete = [var for var in self._complete if var not in closed]
        return closed

    def _find_undeclared(self, expression: Expression, declared: frozenset[str]) -> None:
        if isinstance(expression, Variable) and expression.name not in declared:
            self._occurrences[expression.name].append(expression)
        elif isinstance(expression, Form):
            if operator_of(expression) in (*QUANTIFIERS, *COMPREHENSIONS):
                declared = declared.union(read_binder(expression).variables)
            for item in expression.items:
                self._find_undeclared(item, declared)
