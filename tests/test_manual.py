import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from holecard_server.cli import main
from holecard_server.config.sources import gather
from holecard_server.preflight import check_together
from scripts.manual import refreshed

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_a_page_is_current_and_its_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert refreshed(text) == text, "run `make manual`"
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)


def test_every_page_that_the_source_names_exists():
    folders = ("bench", "client", "common", "examples", "loadtest", "protocol", "server", "tests")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    files = [
        file for file in files if not {"data", "node_modules"} & set(file.relative_to(ROOT).parts)
    ]
    text = "".join(file.read_text("utf-8") for file in [*files, ROOT / "Makefile"])
    named = set(re.findall(r"docs/[\w/-]+\.md", text))
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme] == []


def test_the_replay_example_gives_the_result_shown():
    *_, deal, result = blocks("reference/histories.md", "json")
    ran = CliRunner().invoke(main, ["replay", "-", "--json"], input=deal)
    assert json.loads(ran.output) == json.loads(result)


@pytest.mark.parametrize("page", ["reference/server.md", "guide/operating.md"])
def test_the_config_examples_are_read(page, tmp_path):
    found = []
    for example in blocks(page, "toml"):
        (tmp_path / "holecard.toml").write_text(example)
        found.append(gather({}, tmp_path / "holecard.toml", {}, {}))
        check_together(found[-1])
    assert found[0].host == "0.0.0.0"
