"""Syntax tree to logic: checks every name and the number of arguments."""

from collections.abc import Mapping
from itertools import pairwise

from uwm.errors import suggest
from uwm.kif import logic
from uwm.kif.errors import MistakeError
from uwm.kif.forms import (
    ARITHMETIC,
    COMPARISONS,
    QUANTIFIERS,
    SENTENCE_OPERATORS,
    TERM_OPERATORS,
    arguments_of,
    elements_of,
    read_binder,
)
from uwm.kif.logic import Sentence, Term, any_of, negate
from uwm.kif.schema import ATTRIBUTE, match_arguments
from uwm.kif.scopes import Scopes
from uwm.kif.syntax import Expression, Form, Keyword, Literal, Symbol, Variable, Word, operator_of
from uwm.ontology import Relation
from uwm.ontology.currencies import CURRENCY_SIGNS

_CONSTANTS = {"true": True, "false": False, "bottom": None}
_SETS = ("kappa", "setofall")
_FROM_OTHER_LANGUAGES = {"!=": "/=", "<>": "/=", "==": "=", "in": "member", "like": "contains"}
_FROM_OTHER_LANGUAGES |= {"count": "cardinality", "select": "kappa"}


class Resolver:
    """Reads one expression."""

    def __init__(self, expression: Expression, relations: Mapping[str, Relation]) -> None:
        self._relations = {**relations, ATTRIBUTE.name: ATTRIBUTE}
        self._scopes = Scopes(expression)

    def comprehension(self, expression: Expression) -> logic.Comprehension:
        """Return the set that a `kappa`, `setofall` or `the` ranges over."""
        assert isinstance(expression, Form)
        binder = read_binder(expression)
        with self._scopes.declaring(binder.variables) as variables:
            head = tuple(map(self.term, binder.head))
            return logic.Comprehension(variables, head, self.sentence(binder.body))

    def sentence(self, expression: Expression) -> Sentence:
        """Return what an expression says."""
        sentence = self._open_sentence(expression)
        variables = self._scopes.close(expression)
        if not variables:
            return sentence
        _refuse_lone_equality(variables, sentence)
        return logic.Exists(variables, sentence)

    def term(self, expression: Expression) -> Term:
        """Return the single value that an expression stands for."""
        offset = expression.offset
        match expression:
            case Variable():
                return logic.Reference(self._scopes.look_up(expression), offset)
            case Literal() | Symbol():
                return logic.Constant(expression.value, offset, isinstance(expression, Symbol))
            case Word() if expression.name in _CONSTANTS:
                return logic.Constant(_CONSTANTS[expression.name], offset)
            case Word():
                cause = f"{expression} is no value. {_instead_of(expression.written)}"
                raise MistakeError("unknown-name", cause, offset)
            case Keyword():
                cause = f"{expression} belongs in a relation, as in (articles :link ?link)."
                raise MistakeError("syntax", cause, offset)
        return self._compound_term(expression)

    def _compound_term(self, form: Form) -> Term:
        operator, arguments = self._operator(form), arguments_of(form)
        if operator in ARITHMETIC:
            operands = tuple(map(self.term, arguments))
            if len(operands) == 1:
                operands = (logic.Constant(float(operator in "*/"), form.offset), *operands)
            return logic.Arithmetic(operator, operands, form.offset)
        match operator, arguments:
            case "quote", [Word(written=written)]:
                return logic.Constant(written, form.offset, is_symbol=True)
            case "the", _ if not read_binder(form).listed:
                return logic.Summary(self.comprehension(form), 0, form.offset)
            case "cardinality", [rows] if operator_of(rows) in _SETS:
                return logic.Summary(self.comprehension(rows), None, form.offset)
            case "cardinality", [rows]:
                cause = "cardinality counts a set. Write (kappa ...) or (setofall ...) here."
                raise MistakeError("type-mismatch", cause, rows.offset)
        cause = f"A single value belongs here, such as ?x or 1, and this ({operator} ...) is none."
        raise MistakeError("type-mismatch", cause, form.offset)

    def _open_sentence(self, expression: Expression) -> Sentence:
        if isinstance(expression, Word) and expression.name in ("true", "false"):
            return logic.And(()) if expression.name == "true" else logic.Or(())
        if isinstance(expression, Variable):
            truth = logic.Constant(True, expression.offset)
            return logic.Equality(self.term(expression), (truth,))
        if not isinstance(expression, Form) or _is_term(expression):
            cause = "A sentence belongs here: a relation or a comparison, in parentheses."
            raise MistakeError("syntax", cause, expression.offset)
        operator = self._operator(expression)
        if operator in SENTENCE_OPERATORS:
            return self._operation(operator, expression)
        relation = self._relations[operator]
        arguments = match_arguments(relation, expression)
        return logic.Atom(relation, {name: self.term(term) for name, term in arguments.items()})

    def _operator(self, form: Form) -> str:
        operator = operator_of(form)
        if operator is None:
            cause = "An operator or a relation must come first here, as in (< ?price 400)."
            raise MistakeError("syntax", cause, form.offset)
        known = (*self._relations, *SENTENCE_OPERATORS, *TERM_OPERATORS)
        if operator not in known:
            hint = suggest(_FROM_OTHER_LANGUAGES.get(operator, operator), known)
            cause = f"There is no relation or operator {form.items[0]}. {hint}"
            raise MistakeError("unknown-name", cause, form.items[0].offset)
        return operator

    def _operation(self, operator: str, form: Form) -> Sentence:
        arguments = arguments_of(form)
        if operator in QUANTIFIERS:
            return self._quantified(operator, form)
        if operator == "member":
            return self._member(*arguments)
        if operator == "<=" and all(map(_is_term, arguments)):
            operator = "=<"
        if operator in (*COMPARISONS, "contains"):
            return _comparison(operator, list(map(self.term, arguments)))
        if operator == "=>" and any(isinstance(argument, Literal) for argument in arguments):
            raise MistakeError("syntax", "=> means implies. Did you mean >=?", form.offset)
        return _connect(operator, list(map(self.sentence, arguments)))

    def _quantified(self, quantifier: str, form: Form) -> Sentence:
        binder = read_binder(form)
        with self._scopes.declaring(binder.variables) as variables:
            body = self.sentence(binder.body)
        if quantifier == "exists":
            return logic.Exists(variables, body)
        return logic.Not(logic.Exists(variables, negate(body)))

    def _member(self, element: Expression, collection: Expression) -> Sentence:
        terms = tuple(map(self.term, elements_of(element)))
        if operator_of(collection) in _SETS:
            rows = self.comprehension(collection)
            same = _same_row(terms, rows.head, collection.offset)
            return logic.Exists(rows.variables, logic.And((rows.body, same)))
        if not isinstance(collection, Form) or operator_of(collection) != "setof":
            cause = "A set belongs here. Write (setof 1 2), (setofall ...) or (kappa ...)."
            raise MistakeError("type-mismatch", cause, collection.offset)
        listed = [
            (tuple(map(self.term, elements_of(item))), item.offset) for item in collection.arguments
        ]
        if len(terms) == 1 and all(len(row) == 1 for row, _ in listed):
            return logic.Equality(terms[0], tuple(row[0] for row, _ in listed))
        return logic.Or(tuple(_same_row(terms, row, offset) for row, offset in listed))


def _instead_of(word: str) -> str:
    """Return what to write for a bare word that stands where a value belongs."""
    if word[0] in "“”‘’„`":
        return 'Use straight quotes, as in "SW6" or \'sw6.'
    if word[0] in "@_*":
        return "Give each position a variable such as ?x, or leave the last ones out."
    if word.casefold() in ("null", "none", "nil"):
        return "A missing value is bottom."
    if word.lstrip("".join(CURRENCY_SIGNS) + "+-")[:1].isdigit():
        return f"Write a number plainly, as in 1250.5, or '{word} for text."
    return f"Write '{word} for text, or ?{word} for a variable."


def _is_term(expression: Expression) -> bool:
    if isinstance(expression, Word):
        return expression.name not in ("true", "false")
    return not isinstance(expression, Form) or operator_of(expression) in TERM_OPERATORS


def _comparison(operator: str, terms: list[Term]) -> Sentence:
    if operator in ("=", "/="):
        left, right = terms
        if isinstance(left, logic.Constant) and not isinstance(right, logic.Constant):
            left, right = right, left
        equality = logic.Equality(left, (right,))
        return equality if operator == "=" else logic.Not(equality)
    if operator in (">", ">="):
        operator, terms = ("<" if operator == ">" else "=<"), terms[::-1]
    tests = tuple(logic.Test(operator, left, right) for left, right in pairwise(terms))
    return tests[0] if len(tests) == 1 else logic.And(tests)


def _connect(connective: str, operands: list[Sentence]) -> Sentence:
    match connective:
        case "and":
            return logic.And(tuple(operands))
        case "not":
            return negate(operands[0])
        case "=>":
            return any_of([*map(negate, operands[:-1]), operands[-1]])
        case "<=":
            return any_of([operands[0], *map(negate, operands[1:])])
        case "<=>":
            return logic.Iff(*operands)
    return any_of(operands)


def _same_row(left: tuple[Term, ...], right: tuple[Term, ...], offset: int) -> Sentence:
    if len(left) != len(right):
        cause = f"A list of {len(left)} is looked for among lists of {len(right)}. Make them agree."
        raise MistakeError("type-mismatch", cause, offset)
    pairs = zip(left, right, strict=True)
    return logic.And(tuple(logic.Equality(one, (other,)) for one, other in pairs))


def _refuse_lone_equality(variables: frozenset[logic.Var], sentence: Sentence) -> None:
    """Refuse `(= ?typo 1)`, which logic would take to be always true."""
    if isinstance(sentence, logic.Equality):
        raise logic.UnboundError(min(variables, key=lambda var: var.offset))
