"""What the three command lines share: the version, and the one way to name rules."""

import functools
from collections.abc import Callable
from typing import Any, BinaryIO

import click

from holecard_protocol import __version__
from holecard_protocol.options import OptionError
from holecard_protocol.rules import OPTIONS, PRESETS, Rules, make_rules, read_rules

CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
MAX_FILE_BYTES = 1 << 20

version_flag = click.version_option(__version__, "--version", message="holecard %(version)s")


class RulesCommand(click.Command):
    """A command whose `--help` ends with the house options. Pass it as `cls`."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Rules, for --rule and --rules"):
            formatter.write_dl(
                [
                    (key, f"{o.description} [{o.takes}; default: {str(o.default).lower()}]")
                    for key, o in OPTIONS.items()
                ]
            )
        super().format_epilog(ctx, formatter)


def rules_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--preset`, `--rules` and `--rule`, and passes the command their `rules`."""

    @click.option("--preset", metavar="NAME", help=f"Start from: {', '.join(PRESETS)}.")
    @click.option("--rules", "toml", type=click.File("rb"), metavar="FILE", help="Rules in TOML.")
    @click.option(
        "--rule", "pairs", multiple=True, metavar="KEY=VALUE", help="Set one rule. Repeatable."
    )
    @functools.wraps(command)
    def with_rules(
        *args: Any, preset: str | None, toml: BinaryIO | None, pairs: tuple[str, ...], **rest: Any
    ) -> Any:
        try:
            rules = _named_rules(preset, toml, pairs)
        except OptionError as error:
            raise click.UsageError(str(error)) from None
        return command(*args, rules=rules, **rest)

    return with_rules


def _named_rules(preset: str | None, file: BinaryIO | None, pairs: tuple[str, ...]) -> Rules:
    values = {} if preset is None else read_rules({"preset": preset})
    if file:
        from holecard_protocol.files import read_toml  # off the way to the first hand

        try:
            values |= read_rules(read_toml(file.read(MAX_FILE_BYTES)))
        except OptionError as error:
            raise OptionError(f"{file.name}: {error}") from None
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise OptionError(f"--rule takes KEY=VALUE, such as decks=2, and not {pair!r}.")
        values |= read_rules({key: value})
    return make_rules(values)
