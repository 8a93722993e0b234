"""Reading a wrapper file. `str(wrapper)` writes one."""

from os import PathLike
from pathlib import Path

from uwm.errors import PlacedError, suggest
from uwm.errors.files import read_text
from uwm.ontology import Rules, load_rules
from uwm.ontology.relations import NAME
from uwm.wrapper.fields import Position, parse_position
from uwm.wrapper.grammar.reader import Directive, Reader
from uwm.wrapper.wrappers import FORMAT_VERSION, NO_RECORD, Wrapper

_MAX_BYTES = 200_000
_DIRECTIVES = ("uwm", "record", "field", "usual")


def load_wrapper(path: str | PathLike[str], rules: Rules | None = None) -> Wrapper:
    """Read a wrapper from a file, to run with `rules`."""
    return parse_wrapper(read_text(Path(path), _MAX_BYTES), rules, origin=str(path))


def parse_wrapper(text: str, rules: Rules | None = None, origin: str = "") -> Wrapper:
    """Read a wrapper from text. A mistake raises PlacedError, which names `origin`."""
    reader = Reader("\n".join(text.removeprefix("\ufeff").splitlines()), origin)
    directives = reader.directives()
    _check_directives(directives, reader)
    productions = reader.productions()
    record = None
    positions: dict[str, Position] = {}
    usual: list[str] = []
    for directive in directives:
        words = directive.argument.partition("#")[0].split()
        if directive.name == "record":
            if record:
                reader.refuse("a wrapper has one %record. Remove the other", directive.line, 1)
            record = " ".join(words)
            if record not in (*productions, NO_RECORD):
                cause = f"%record must name a production. {suggest(record, productions)}"
                reader.refuse(cause, directive.line, directive.column)
        elif directive.name == "field":
            positions.update([_field(directive, reader)])
        elif directive.name == "usual":
            usual += words
    return Wrapper(productions, record, rules or load_rules(), positions, tuple(usual))


def _check_directives(directives: list[Directive], reader: Reader) -> None:
    for name, argument, line, column in directives:
        if name == "uwm" and argument.partition("#")[0].strip() != str(FORMAT_VERSION):
            cause = (
                f"this version of UWM reads wrappers of format {FORMAT_VERSION}. "
                "Upgrade it, or run `uwm learn` again"
            )
            reader.refuse(cause, line, column)
        if name not in _DIRECTIVES:
            reader.refuse(f"%{name} is not a directive. {suggest(name, _DIRECTIVES)}", line, 1)


def _field(directive: Directive, reader: Reader) -> tuple[str, Position]:
    before, equals, position = directive.argument.partition("=")
    name = before.strip().lower()
    if not equals or not NAME.fullmatch(name):
        cause = "expected an attribute and its position, as in %field price = span.price"
        reader.refuse(cause, directive.line, directive.column)
    try:
        return name, parse_position(position.partition("#")[0])
    except PlacedError as error:
        reader.refuse(error.cause, directive.line, directive.column + len(before) + error.column)
