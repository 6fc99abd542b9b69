"""The docs' Python examples run as doctests. These tests cover their commands, links and completeness."""

import re
import shlex
from pathlib import Path

import pytest
import typer

import exact
import numeric
from exactwalk.cli import application

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
COMMAND = re.compile(r"^(?:\$ )?(?:\.venv/bin/)?exactwalk (.*)$", re.MULTILINE)


def commands(page):
    blocks = re.findall(r"```(?:sh|console)\n(.*?)```", PAGES[page], re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in COMMAND.findall(block)]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(page, run, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    for arguments in commands(page):
        result = run(*arguments)
        assert (result.status, bool(result.out)) == (0, True), (arguments, result.err)


def test_the_links_lead_somewhere():
    for page, content in PAGES.items():
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", re.sub(r"`[^`\n]*`", "", content)):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[target].lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", line).replace(" ", "-") for line in headings], (page, anchor)


def test_the_reference_is_complete():
    reference, everything = PAGES[ROOT / "docs" / "reference.md"], "".join(PAGES.values())
    assert [name for name in [*exact.__all__, *numeric.__all__] if f"`{name}`" not in reference] == []
    for name, command in typer.main.get_command(application()).commands.items():
        assert f"`exactwalk {name}`" in reference
        assert [
            p.opts
            for p in command.params
            if p.opts[0][0] == "-" and not any(o in everything for o in p.opts + p.secondary_opts)
        ] == []
