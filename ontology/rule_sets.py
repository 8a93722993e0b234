"""Rule sets, from files or from those that ship with UWM."""

from os import PathLike
from pathlib import Path

from uwm.errors import InputError, suggest
from uwm.errors.files import read_text
from uwm.ontology.datatypes import Datatype
from uwm.ontology.rule_syntax import parse_rules
from uwm.ontology.rules import Rule, Rules, override

_SHIPPED = Path(__file__).parent / "shipped"
MAX_RULES_BYTES = 1_000_000

DEFAULT_RULES: Rules = tuple(Rule(kind.value, kind) for kind in Datatype if kind.is_structural)


def shipped_rule_sets() -> list[str]:
    """Return the names of the rule sets that ship with UWM."""
    return sorted(path.stem for path in _SHIPPED.glob("*.rules"))


def find_rule_set(source: str | PathLike[str], folder: Path = Path()) -> Path:
    """Return the file that `source` names: one in `folder` if it is there, else a shipped one."""
    path = folder / Path(source).expanduser()
    if path.exists() and not path.is_dir():
        return path
    if (name := str(source).removesuffix(".rules")) in shipped_rule_sets():
        return _SHIPPED / f"{name}.rules"
    raise InputError(
        f"There is no rules file {path}, nor a shipped rule set of that name. "
        f"{suggest(str(source), shipped_rule_sets())}"
    )


def load_rules(*sources: str | PathLike[str]) -> Rules:
    """Load rules files or shipped rule sets. Later rules override earlier ones of the same name.

    With no sources, the rules are `title`, `link`, `image` and `text`.
    """
    rules: Rules = ()
    for source in sources:
        path = find_rule_set(source)
        found = parse_rules(read_text(path, MAX_RULES_BYTES), origin=str(path))
        if not found:
            raise InputError(f"{path} holds no rules. Write one a line, such as: boolean garden")
        rules = override(rules, found)
    return rules or DEFAULT_RULES
