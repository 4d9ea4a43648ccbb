"""Signing in to a server: passwords, tokens, and names that are taken."""

import getpass
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from holecard_client import Client, Refused
from holecard_client.console.displays.stdio import Printer, ask
from holecard_client.console.displays.terminal import Terminal
from holecard_client.console.input.intents import is_command
from holecard_client.console.local_files import LocalFiles
from holecard_common.address import Address
from holecard_common.guest_codes import read_guest_code
from holecard_protocol.errors import Refusal
from holecard_protocol.text import NAME_CHARS, player_name

_T = TypeVar("_T")
# How long to wait for a server that has gone away.
_PERSON_WAITS_S = 600
_SCRIPT_WAITS_S = 60
_NOT_NAMES = ("Admin", "Administrator", "Operator")  # common logins, which a server reserves
_ANOTHER_NAME = "Type another name, or a fresh token from whoever runs the server:"


@dataclass
class Login:
    """How to get in. Signing in fills in what it learns."""

    address: Address
    name: str
    known_as: str | None  # what tokens are saved under; None for a server that forgets them
    ca: str | None = None
    fingerprint: str | None = None
    first_seen: str = ""  # a sentence for the player, if the certificate was taken on trust
    password: str | None = None
    token: str | None = None
    issue_token: Callable[[str], Awaitable[str]] | None = None  # if the server is your own
    is_guest: bool = False  # over ssh with no key, and so with a code in place of a token
    new_client: Callable[..., Client] = Client  # called for each try


def usual_name(files: LocalFiles) -> str:
    """The name used last, or else the one that this machine knows you by."""
    try:
        user = getpass.getuser()[:NAME_CHARS].title()
        return player_name(files.recall().name or ("Player" if user in _NOT_NAMES else user))
    except (Refusal, OSError, KeyError, ImportError):
        return "Player"


async def choose_name(files: LocalFiles, *, can_ask: bool) -> str:
    usual = usual_name(files)
    while can_ask and not files.recall().name:
        try:
            return player_name(await _ask_name(f"What do the others call you? [{usual}]") or usual)
        except Refusal as refusal:
            Printer().print(refusal.message)
    return usual


async def sign_in(
    login: Login,
    files: LocalFiles,
    attach: Callable[[Client], _T],
    terminal: Terminal,
    *,
    can_ask: bool,
) -> _T:
    """Connect, asking for what is lacking. `attach` is given each client before it connects."""
    login.token = login.token or _saved_token(login, files)
    while True:
        client = login.new_client(
            login.address,
            login.name,
            token=login.token,
            password=login.password,
            ca=login.ca,
            fingerprint=login.fingerprint,
            reconnect_s=_PERSON_WAITS_S if can_ask else _SCRIPT_WAITS_S,
        )
        attached = attach(client)
        try:
            await client.connect()
        except Refused as refused:
            await client.close()
            if note := _first_seen(login, client):
                Printer(terminal).print(note)  # before anyone types a password
            if login.issue_token and refused.code in ("bad_token", "name_taken"):
                await _reclaim(login, files, refused, can_ask=can_ask)
            elif can_ask:
                await _ask_for_more(login, files, refused, terminal)
            else:
                _go_on_without_asking(login, files, refused)
        else:
            login.first_seen = _first_seen(login, client)
            login.name = client.name
            login.token = client.token
            return attached


def _first_seen(login: Login, client: Client) -> str:
    if not client.new_fingerprint:
        return ""
    login.fingerprint = client.new_fingerprint  # for the next try, even if nothing can be saved
    return f"This server's certificate is now remembered: {client.new_fingerprint}"


async def _ask_name(question: str, terminal: Terminal | None = None) -> str:
    """A name or a token. Someone who types ahead means /watch as a command, and not as a name."""
    while is_command(typed := await ask(question, terminal)):
        Printer(terminal).print("Commands work once you are signed in. Ctrl-C quits.")
    return typed


def _saved_token(login: Login, files: LocalFiles) -> str | None:
    return files.token(login.known_as, login.name) if login.known_as else None


async def _reclaim(login: Login, files: LocalFiles, refused: Refused, *, can_ask: bool) -> None:
    assert login.issue_token
    question = f"{login.name} is taken here. Enter claims it as yours, or type another name:"
    if refused.code == "bad_token":
        login.token = None
    elif can_ask and (typed := await _ask_name(question)):
        login.name = typed
        login.token = _saved_token(login, files)
    else:
        login.token = await login.issue_token(login.name)


async def _ask_for_more(
    login: Login, files: LocalFiles, refused: Refused, terminal: Terminal
) -> None:
    if refused.code not in ("bad_password", "bad_token", "name_taken", "bad_name"):
        raise refused
    if refused.code == "bad_password":
        Printer(terminal).print(
            "That is not the password." if login.password else "This server is private."
        )
        login.password = await ask("Password:", terminal, secret=True)
        return
    if login.name or login.token:
        Printer(terminal).print(str(refused))
    typed = await _ask_name(_question(login, refused), terminal)
    while not (typed or login.name):
        typed = await _ask_name(_question(login, refused), terminal)
    may_be_token = refused.code != "bad_name" or not login.name
    if read_guest_code(typed) or (may_be_token and len(typed) > NAME_CHARS and " " not in typed):
        login.token = typed
    elif typed:
        login.name = typed
        login.token = _saved_token(login, files)
    else:
        login.token = None


def _question(login: Login, refused: Refused) -> str:
    if login.is_guest:
        return "Type a name, or your code if you have played here before:"
    if not login.name:
        return "What do the others call you?"
    if refused.code == "bad_token":
        return f"Enter starts afresh as {login.name}. Or type a fresh token, or a name:"
    return _ANOTHER_NAME if refused.code == "name_taken" else "Another name:"


def _go_on_without_asking(login: Login, files: LocalFiles, refused: Refused) -> None:
    if refused.code == "bad_token" and login.token and login.token == _saved_token(login, files):
        Printer().print(f"* {refused} Starting afresh.")
        login.token = None
        return
    remedies = {
        "bad_password": " Put it in HOLECARD_PASSWORD.",
        "name_taken": " Choose another with --name, or put a fresh token in HOLECARD_TOKEN.",
    }
    raise Refused(refused.code, f"{refused}{remedies.get(refused.code, '')}")
