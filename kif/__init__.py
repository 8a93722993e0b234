"""The query language: FIPA-KIF with the set terms of KIF 3.0, checked and compiled to SQL."""

from uwm.kif.errors import QueryError, QueryLimitError
from uwm.kif.parser import parse
from uwm.kif.queries import Query, check
from uwm.kif.questions import Kind, Question, read_question
from uwm.kif.short import is_short

__all__ = [
    "Kind",
    "Query",
    "QueryError",
    "QueryLimitError",
    "Question",
    "check",
    "is_short",
    "parse",
    "read_question",
]
