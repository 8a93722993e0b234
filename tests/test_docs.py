"""The manual's examples run, and it covers every command and setting."""

import re
import shlex
import shutil
import subprocess
import sys
from typing import get_args

import pytest
import typer.main

from tests.support.needs import ROOT
from tests.support.processes import uwm
from uwm.cli.app import make_app
from uwm.config import load_settings
from uwm.config.settings import SettingsFile
from uwm.ontology import load_rules, parse_rules
from uwm.wrapper import parse_wrapper

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(make_app()).commands


def commands_in(text):
    """Yield the arguments of each `uwm` command in some lines of shell."""
    for line in re.findall(r"^\s*(?:\w+=\S+ )*uwm (.*)", text.replace("\\\n", " "), re.MULTILINE):
        yield shlex.split(line, comments=True)


def check_flags(arguments):
    name, *rest = arguments
    if not name.startswith("-"):
        known = {flag for each in COMMANDS[name].params for flag in each.opts + each.secondary_opts}
        used = {word.partition("=")[0] for word in rest if re.match(r"--?[a-z]", word)}
        assert used <= known | {"--debug", "--help"}, arguments


def run_console(block, folder):
    for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        program, *arguments = shlex.split(command)
        assert program == "uwm", f"only uwm runs in a console block: {command}"
        failing = expected.startswith("error:")
        done = uwm(*arguments, cwd=folder, env={"COLUMNS": "100"}, expect=2 if failing else 0)
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in expected.split("..."))
        printed = [done.stdout, done.stdout + done.stderr, done.stderr + done.stdout]
        assert any(re.fullmatch(pattern, " ".join(text.split())) for text in printed), printed[1]


def run_python(block, folder):
    done = subprocess.run([sys.executable, "-c", block], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def run_toml(block, folder):
    relation = (folder / "uwm.toml").read_text() if "[[relation]]" not in block else ""
    (folder / "example.toml").write_text(f"{block}\n{relation}")
    load_settings(folder / "example.toml")


def run_kif(block, folder):
    for query in re.split(r"\n\n+", block.strip()):
        uwm("query", "--", query, cwd=folder)


def run_wrapper(block, folder):
    rows = parse_wrapper(block, load_rules("real-estate")).extract(
        (folder / "rentals.html").read_bytes()
    )
    assert [row["price"] for row in rows] == [250, 390, 340, 720, 980, 310]


def run_sh(block, _folder):
    for arguments in commands_in(block):
        check_flags(arguments)


RUNNERS = {
    "console": run_console,
    "kif": run_kif,
    "python": run_python,
    "rules": lambda block, _folder: parse_rules(block),
    "sh": run_sh,
    "toml": run_toml,
    "wrapper": run_wrapper,
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for variable in re.findall(r"\$\{(\w+)\}", text):
        monkeypatch.setenv(variable, f"example-{variable.lower()}")
    folder = shutil.copytree(ROOT / "examples" / "files", tmp_path / "files")
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language in RUNNERS:
            RUNNERS[language](block, folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_with_an_example(name):
    assert f"`uwm {name}" in (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    examples = list(commands_in(re.sub(r"Examples?:", "\n", COMMANDS[name].help)))
    assert name in [arguments[0] for arguments in examples]
    for arguments in examples:
        check_flags(arguments)


def test_each_setting_is_documented():
    manual = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    for name, field in SettingsFile.model_fields.items():
        table = (get_args(field.annotation) or [field.annotation])[0]
        section = re.search(rf"^## `\[+{name}\]+`.*?(?=^## |\Z)", manual, re.MULTILINE | re.DOTALL)
        assert [key for key in table.model_fields if f"| `{key}` |" not in section[0]] == []


def test_the_architecture_names_only_files_that_exist():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    files = [path.as_posix() for path in ROOT.glob("[a-z]*/**/*.py")]
    named = re.findall(r"`([\w/]+\.py)`", text)
    assert named
    assert [name for name in named if not any(f.endswith(f"/{name}") for f in files)] == []
