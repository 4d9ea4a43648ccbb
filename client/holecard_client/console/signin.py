"""Getting a name past a server's door: passwords, tokens, and names that are taken."""

import getpass
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from holecard_client import Client, Refused
from holecard_client.console.home import Home
from holecard_client.console.scroll import Scroll, ask
from holecard_protocol.address import Address
from holecard_protocol.errors import Refusal
from holecard_protocol.text import NAME_CHARS, player_name

_T = TypeVar("_T")
_PERSON_WAITS_S, _SCRIPT_WAITS_S = 600, 60  # for a server that has gone away
_ANOTHER_NAME = "Type another name, or a fresh token from whoever runs the server:"


@dataclass
class Door:
    """How to get in. Signing in fills in what it learns."""

    address: Address
    name: str
    known_as: str | None  # what tokens are saved under; None for a server that forgets them
    ca: str | None = None
    password: str | None = None
    token: str | None = None
    issue_token: Callable[[str], Awaitable[str]] | None = None  # if the server is your own


def usual_name(home: Home) -> str:
    """The name used last, or else the one that this machine knows you by."""
    try:
        return player_name(home.recall().name or getpass.getuser()[:NAME_CHARS].title())
    except (Refusal, OSError, KeyError, ImportError):
        return "Player"


async def choose_name(home: Home, *, can_ask: bool) -> str:
    usual = usual_name(home)
    while can_ask and not home.recall().name:
        try:
            return player_name(await ask(f"What do the others call you? [{usual}]") or usual)
        except Refusal as refusal:
            Scroll().print(refusal.message)
    return usual


async def sign_in(door: Door, home: Home, attach: Callable[[Client], _T], *, can_ask: bool) -> _T:
    """Connect, asking for what is lacking. `attach` is given each client before it connects."""
    door.token = door.token or _saved_token(door, home)
    while True:
        client = Client(
            door.address,
            door.name,
            token=door.token,
            password=door.password,
            ca=door.ca,
            reconnect_s=_PERSON_WAITS_S if can_ask else _SCRIPT_WAITS_S,
        )
        attached = attach(client)
        try:
            await client.connect()
        except Refused as refused:
            await client.close()
            if door.issue_token and refused.code in ("bad_token", "name_taken"):
                await _reclaim(door, home, refused, can_ask=can_ask)
            else:
                await (_ask_for_more if can_ask else _make_do)(door, home, refused)
        else:
            door.name, door.token = client.name, client.token
            return attached


def _saved_token(door: Door, home: Home) -> str | None:
    return home.token(door.known_as, door.name) if door.known_as else None


async def _reclaim(door: Door, home: Home, refused: Refused, *, can_ask: bool) -> None:
    assert door.issue_token
    question = f"{door.name} is taken here. Enter claims it as yours, or type another name:"
    if refused.code == "bad_token":
        door.token = None
    elif can_ask and (typed := await ask(question)):
        door.name = typed
        door.token = _saved_token(door, home)
    else:
        door.token = await door.issue_token(door.name)


async def _ask_for_more(door: Door, home: Home, refused: Refused) -> None:
    if refused.code not in ("bad_password", "bad_token", "name_taken", "bad_name"):
        raise refused
    if refused.code == "bad_password":
        Scroll().print("That is not the password." if door.password else "This server is private.")
        door.password = await ask("Password:", secret=True)
        return
    Scroll().print(str(refused))
    if refused.code == "bad_token":
        typed = await ask(f"Enter starts afresh as {door.name}. Or type a fresh token, or a name:")
    else:
        typed = await ask(_ANOTHER_NAME if refused.code == "name_taken" else "Another name:")
    if len(typed) > NAME_CHARS and " " not in typed and refused.code != "bad_name":
        door.token = typed
    elif typed:
        door.name = typed
        door.token = _saved_token(door, home)
    else:
        door.token = None


async def _make_do(door: Door, home: Home, refused: Refused) -> None:
    if refused.code == "bad_token" and door.token and door.token == _saved_token(door, home):
        Scroll().print(f"* {refused} Starting afresh.")
        door.token = None
        return
    remedies = {
        "bad_password": " Put it in HOLECARD_PASSWORD.",
        "name_taken": " Choose another with --name, or put a fresh token in HOLECARD_TOKEN.",
    }
    raise Refused(refused.code, f"{refused}{remedies.get(refused.code, '')}")
