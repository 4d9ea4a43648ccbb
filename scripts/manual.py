"""`make manual`: writes the manual's tables again, from where they are declared."""

import re
from collections.abc import Iterable
from pathlib import Path

from holecard_client.console.catalogue import HEADINGS
from holecard_client.console.commands import declared
from holecard_protocol.options import Option
from holecard_protocol.rules import OPTIONS, PRESETS, changes
from holecard_server.config.settings import SETTINGS

DOCS = Path(__file__).parents[1] / "docs"
_BLOCK = re.compile(r"(<!-- make manual: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _value(value: object) -> str:
    return str(value).lower() if value != "" else ""


def _table(heads: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [heads, " | ".join(["---"] * len(heads.split("|"))), *map(" | ".join, rows)]
    return "".join(f"| {line} |\n" for line in lines)


def _settings(kind: str) -> str:
    def row(option: Option) -> tuple[str, ...]:
        return f"`{option.key}`", _value(option.default), option.description

    return _table("Key | Default | Meaning", (row(o) for o in SETTINGS.values() if o.label == kind))


def _commands() -> str:
    rows = (
        (heading, ", ".join(sorted(f"`{c.usage}`" for c in declared() if c.scope == scope)))
        for scope, heading in HEADINGS.items()
    )
    return _table("Where | Commands", rows)


def _block(name: str) -> str:
    if name == "commands":
        return _commands()
    if name == "rules":
        rows = ((f"`{o.key}`", o.takes, _value(o.default), o.description) for o in OPTIONS.values())
        return _table("Key | Takes | Classic | Meaning", rows)
    if name == "presets":
        differences = {
            preset: ", ".join(f"`{key}={_value(value)}`" for key, value in changes(rules).items())
            for preset, rules in PRESETS.items()
        }
        return _table("Preset | Changes", ((f"`{p}`", d or "none") for p, d in differences.items()))
    return _settings(name)


def refreshed(page: str) -> str:
    return _BLOCK.sub(lambda match: match[1] + _block(match[2]) + match[3], page)


if __name__ == "__main__":
    for path in DOCS.rglob("*.md"):
        if (new := refreshed(old := path.read_text("utf-8"))) != old:
            path.write_text(new, "utf-8")
