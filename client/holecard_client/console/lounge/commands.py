"""Commands for seeing who is online, and for talking to those in the lobby."""

from holecard_client.console.catalogue import command, mistake
from holecard_client.console.controller import Controller
from holecard_client.console.lounge.model import where
from holecard_client.console.pages import Block, Page
from holecard_protocol.replies import Someone
from holecard_protocol.requests import PAGE_PLAYERS
from holecard_protocol.text import clean, name_key

_MOST_PEOPLE = 10_000  # the most that one page fetches, whatever total the server claims


@command("say TEXT", "lobby", "Chat with everyone in the lobby. Tab does too.")
async def _say(controller: Controller, text: str) -> None:
    _check_open(controller)
    await controller.client.say_in_lobby(text)


@command("who [WORDS]", "anywhere", "Who is online, and where. WORDS finds a name.")
async def _who(controller: Controller, words: str) -> None:
    _check_open(controller)
    first = await controller.client.people()
    people = list(first.people)
    for offset in range(PAGE_PLAYERS, min(first.total, _MOST_PEOPLE), PAGE_PLAYERS):
        people += (await controller.client.people(offset)).people
    wanted = name_key(words)
    body: list[Block] = [_row(each) for each in people if wanted in name_key(each.name)]
    page = Page(f"{first.total:,} online", body or ["Nobody of that name is online."])
    controller.display.show(page)


def _row(someone: Someone) -> Block:
    return clean(someone.name), where(someone) + f" ({clean(someone.code or '')})" * bool(
        someone.code
    )


def _check_open(controller: Controller) -> None:
    if not controller.lounge.is_open:
        raise mistake("This server's lobby has no chat, and does not say who is online.")
