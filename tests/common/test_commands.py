"""Every command and subcommand is walked, so one that is added later is held to the same."""

import importlib
import re

import click
import pytest
from click.testing import CliRunner

from holecard_common.commands import Command
from holecard_protocol import __version__
from tests.releases.surface import COMMANDS

MAINS = {name: importlib.import_module(module).main for name, module in COMMANDS.items()}


def walk(path, command):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from walk(f"{path} {name}", command.get_command(context, name))


EVERY = dict(each for name, main in MAINS.items() for each in walk(name, main))


def shown(path, flag):
    name, *words = path.split()
    ran = CliRunner().invoke(MAINS[name], [*words, flag], prog_name=name, terminal_width=78)
    assert ran.exit_code == 0, ran.output
    return ran.output


def listed(text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text.partition("Options:\n")[2], re.MULTILINE)


@pytest.mark.parametrize("path", EVERY)
def test_help_fits_a_screen_and_help_all_has_the_rest(path):
    command = EVERY[path]
    assert isinstance(command, Command), "Give it cls=Command, from holecard_common.commands."
    brief = shown(path, "--help")
    full = shown(path, "--help-all")
    assert len(brief.splitlines()) <= 45, "Name fewer of its flags in `usual`."
    assert len(set(listed(brief)) - {"--help", "--version"}) <= 14
    assert max(map(len, brief.splitlines())) <= 80
    assert set(command.usual) <= set(listed(brief))
    flags = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
    assert all(set(flag.opts) & set(listed(full)) for flag in flags)
    assert brief == full or "--help-all" in brief
    assert shown(path, "-h") == brief
    assert shown(path, "--version") == f"holecard {__version__}\n"


def test_a_group_says_what_each_command_does_in_a_whole_sentence():
    commands = shown("holecard", "--help").partition("Commands:")[2]
    assert "..." not in commands
    assert "  connect  " in commands
