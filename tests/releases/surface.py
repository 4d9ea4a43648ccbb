"""All that the installed Holecard offers to programs, as a set of lines.

A later release keeps its promise if it has every line of an earlier one. So each line states one
thing that may not go or change, and whatever may be added is a new line.
"""

import asyncio
import importlib
import inspect
import json
import sys
from pathlib import Path
from typing import get_args

import click
import msgspec
from click.testing import CliRunner
from msgspec import inspect as shapes

import holecard_client
from holecard_client import Client
from holecard_protocol import errors, events, replies, requests, rules

COMMANDS = {
    "holecard": "holecard_client.cli",
    "holecard-server": "holecard_server.cli",
    "holecard-loadtest": "holecard_loadtest.cli",
}


def declared():
    """What can be read from the code without running it."""
    lines = {*library(), *wire()}
    for name, module in COMMANDS.items():
        lines.update(command(name, importlib.import_module(module).main))
    return lines | {*options("rule", rules.OPTIONS), *options("setting", _settings())}


def library():
    for name in holecard_client.__all__:
        yield f"library {name}"
        yield from _member(name, getattr(holecard_client, name))
    for module, kinds in (("events", events.EVENTS), ("replies", replies.REPLIES)):
        for kind in kinds:
            yield f"library {module}.{kind.__name__} is {kind.__struct_config__.tag}"
    for name in vars(Client("localhost")):
        if not name.startswith("_"):
            yield f"library Client.{name}"
    for name, preset in holecard_client.PRESETS.items():
        yield f"library PRESETS[{name}] is {rules.changes(preset)}"


def _member(path, thing):
    if inspect.isfunction(inspect.unwrap(thing)):
        yield from _call(path, thing)
    elif inspect.isclass(thing):
        for base in thing.__mro__[1:]:
            if issubclass(base, Exception):
                yield f"library {path} is a {base.__name__}"
        if inspect.isfunction(thing.__init__) and not issubclass(thing, Exception):
            yield from _call(path, thing.__init__)
        for name in {*dir(thing), *inspect.get_annotations(thing)}:
            if not name.startswith("_") and not hasattr(Exception, name):
                yield f"library {path}.{name}"
                if inspect.isfunction(method := getattr(thing, name, None)):
                    yield from _call(f"{path}.{name}", method)


def _call(path, function):
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    awaited = "await " if inspect.iscoroutinefunction(function) else ""
    yield f"library {awaited}{path}({', '.join(p.name for p in given if p.default is p.empty)})"
    for place, parameter in enumerate(given):
        if parameter.default is not parameter.empty:
            where = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
            yield f"library {path} takes {parameter.name}={parameter.default!r} {where}"


def wire():
    yield f"wire version {requests.VERSION}"
    yield from (f"wire error {code}" for code in get_args(errors.Code))
    seen = set()
    groups = {"request": requests.REQUESTS, "reply": replies.REPLIES, "event": events.EVENTS}
    for group, kinds in groups.items():
        for kind in kinds:
            name = f"{group} {kind.__struct_config__.tag}"
            yield from _record(name, shapes.type_info(kind), seen)


def _record(name, record, seen):
    needed = sorted(field.encode_name for field in record.fields if field.required)
    yield f"wire {name} needs ({', '.join(needed)})"
    for field in record.fields:
        path = f"{name}.{field.encode_name}"
        if field.default is not msgspec.NODEFAULT:
            yield f"wire {path} defaults to {field.default!r}"
        yield from _shape(path, field.type, seen)


def _shape(path, shape, seen):
    match shape:
        case shapes.Metadata():
            yield from _shape(path, shape.type, seen)
        case shapes.UnionType():
            for each in shape.types:
                yield from _shape(path, each, seen)
        case shapes.CollectionType():
            yield from _shape(f"{path}[]", shape.item_type, seen)
        case shapes.LiteralType() if "As" in shape.values:
            yield f"wire {path} may be any of {len(shape.values)} cards"
        case shapes.LiteralType():
            yield from (f"wire {path} may be {value!r}" for value in shape.values)
        case shapes.StructType():
            yield f"wire {path} may be a {shape.cls.__name__}"
            if shape.cls not in seen and not shape.tag:
                seen.add(shape.cls)
                yield from _record(shape.cls.__name__, shape, seen)
        case _:
            yield f"wire {path} may be {type(shape).__name__.removesuffix('Type').lower()}"


def command(path, found):
    context = click.Context(found)
    needed = [p for p in found.params if p.required]
    yield f"command {path} needs {len(needed)} of its arguments and flags"
    for flag in found.params:
        if isinstance(flag, click.Option):
            kind = "alone" if flag.is_flag else "with values" if flag.multiple else "with a value"
            yield from (f"command {path} takes {name} {kind}" for name in flag.opts)
    if isinstance(found, click.Group):
        for name in found.list_commands(context):
            yield from command(f"{path} {name}", found.get_command(context, name))


def options(kind, declared):
    for key, option in declared.items():
        yield f"{kind} {key} defaults to {option.default!r}"
        if kind == "rule" and len(option.values) < 10:
            yield from (f"rule {key} may be {value!r}" for value in option.values)


def _settings():
    """Releases keep them in different modules."""
    modules = [module for name, module in sys.modules.items() if name.startswith("holecard_server")]
    return next(module.SETTINGS for module in modules if hasattr(module, "SETTINGS"))


async def run(program, *arguments, typed=""):
    """The exit status and output of one of the installed commands."""
    process = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name(program),
        *map(str, arguments),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await process.communicate(typed.encode())
    return process.returncode, output.decode()


async def run_here(program, *arguments):
    """The same in this process, which saves starting one."""
    main = importlib.import_module(COMMANDS[program]).main
    ran = await asyncio.to_thread(CliRunner().invoke, main, list(map(str, arguments)))
    return ran.exit_code, ran.stdout


def json_keys(path, value):
    """Every key in some JSON, however deep, with the kind of its value."""
    if path.endswith(".moves"):  # its keys are whichever moves the cards called for
        yield f"{path} is {type(value).__name__}"
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from json_keys(f"{path}.{key}", each)
    elif isinstance(value, list):
        for each in value:
            yield from json_keys(f"{path}[]", each)
    elif value is not None:
        yield f"{path} is {'a number' if type(value) in (int, float) else type(value).__name__}"


async def printed(name, *arguments, runner=run):
    """The keys of what a command prints with `--json`."""
    _, output = await runner(*name.split(), *arguments, "--json")
    values = map(json.loads, output.splitlines())
    return {line for value in values for line in json_keys(f"json {name}: ", value)}
