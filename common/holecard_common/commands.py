"""What every command shares: `--version`, a `--help` that fits a screen, and printing."""

import os
import shutil
from collections.abc import Iterable
from typing import Any

import click

from holecard_protocol import __version__
from holecard_protocol.rules import OPTIONS

INTERRUPTED = 130  # the exit status after Ctrl-C
_SHOWS_ALL = f"{__name__}.shows_all"


class Command(click.Command):
    """Pass it to `click.command` as `cls`.

    With more than a dozen flags, name those that `--help` shows: `usual="--port --ca"`.
    """

    def __init__(self, *args: Any, usual: str = "", **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.usual = usual.split()
        self.context_settings.update(help_option_names=["-h", "--help"], max_content_width=100)
        click.version_option(__version__, "--version", message="holecard %(version)s")(self)
        click.option(
            "--help-all",
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=_show_all,
            hidden=True,  # the epilog names it, where it has more to show
        )(self)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = self._flags(ctx)
        if self.usual and _SHOWS_ALL not in ctx.meta:
            flags = [flag for flag in flags if any(name in self.usual for name in flag.opts)]
        with formatter.section("Options"):
            formatter.write_dl([row for flag in flags if (row := flag.get_help_record(ctx))])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        has_rules = any("--rule" in flag.opts for flag in self._flags(ctx))
        if _SHOWS_ALL not in ctx.meta:
            rest = ["every option"] * bool(self.usual) + ["every rule"] * has_rules
            if rest:
                formatter.write_paragraph()
                formatter.write_text(f"--help-all lists {' and '.join(rest)}.")
        elif has_rules:
            with formatter.section("Rules, for --rule and --rules"):
                formatter.write_dl(
                    [
                        (key, f"{o.description} [{o.takes}; default: {str(o.default).lower()}]")
                        for key, o in OPTIONS.items()
                    ]
                )
        super().format_epilog(ctx, formatter)

    def _flags(self, ctx: click.Context) -> list[click.Option]:
        return [each for each in self.get_params(ctx) if isinstance(each, click.Option)]


class Group(Command, click.Group):
    """A command that has subcommands. Those made with its `command` decorator are `Command`s."""

    command_class = Command

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        commands = ((name, self.get_command(ctx, name)) for name in self.list_commands(ctx))
        with formatter.section("Commands"):  # click's own list cuts sentences short
            formatter.write_dl(
                [(name, c.get_short_help_str(200)) for name, c in commands if c and not c.hidden]
            )


def _show_all(ctx: click.Context, _flag: click.Parameter, given: bool) -> None:
    if given and not ctx.resilient_parsing:
        ctx.meta[_SHOWS_ALL] = True
        click.echo(ctx.get_help())
        ctx.exit()


def room() -> int:
    """The columns to print in: 80, or fewer in a narrow window."""
    return min(max(shutil.get_terminal_size().columns, 40), 80)


def echo(lines: Iterable[str]) -> None:
    """Print lines that may be in colour, unless the terminal wants none."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo("\n".join(lines), color=False if is_plain else None)
