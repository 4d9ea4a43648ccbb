"""Commands for the host of a table, and for whoever runs the server."""

from holecard_client.console.catalogue import command, mistake, whole_number
from holecard_client.console.controller import Controller
from holecard_client.console.pages import Page
from holecard_protocol.table import MAX_CREDITS, MAX_SEATS
from holecard_protocol.text import name_key


@command("bots COUNT", "host", "Fill seats with house bots. 0 sends them away.")
async def _bots(controller: Controller, count: str) -> None:
    await controller.client.set_bots(whole_number(count, 0, MAX_SEATS - 1, "The number of bots"))


@command("pause", "host", "Stop the game and its clocks.")
async def _pause(controller: Controller, _: str) -> None:
    await controller.client.pause()


@command("resume", "host", "Go on after a pause.")
async def _resume(controller: Controller, _: str) -> None:
    await controller.client.pause(False)


@command("min BET", "host", "Change the minimum bet, between rounds.")
async def _min(controller: Controller, bet: str) -> None:
    await controller.client.set_minimum(whole_number(bet, 1, MAX_CREDITS, "The minimum bet"))


@command("mute NAME", "host", "Stop someone's chat.")
async def _mute(controller: Controller, name: str) -> None:
    await controller.client.mute(name)


@command("unmute NAME", "host", "Let them chat again.")
async def _unmute(controller: Controller, name: str) -> None:
    await controller.client.mute(name, False)


@command("kick NAME", "host", "Remove someone from the table.")
async def _kick(controller: Controller, name: str) -> None:
    await controller.client.kick(name)


@command("host NAME", "host", "Hand the table over to another player.")
async def _host(controller: Controller, name: str) -> None:
    await controller.client.hand_over(name)


@command("close", "host", "Close Table: end it after this round, with final standings.")
async def _close(controller: Controller, _: str) -> None:
    controller.display.confirm("Close the table for everyone?", controller.client.close_table)


@command("invite", "server", "What friends type to get here.")
async def _invite(controller: Controller, _: str) -> None:
    invitation = controller.launch.invitation
    assert invitation
    room = controller.tournaments.in_view
    code = room.code if room else controller.table.view.code if controller.table else None
    commands = invitation.commands_for(code)
    lines = [[("strong", f"    {command}")] for command in commands]
    page = Page("Invite friends", [invitation.opening, "", *lines, "", *invitation.notes])
    controller.display.show(page)


@command("mute NAME", "server", "In the lobby: stop someone's chat on the whole server.")
async def _silence(controller: Controller, name: str) -> None:
    await _mute_everywhere(controller, name, True)


@command("unmute NAME", "server", "In the lobby: let them chat again.")
async def _unsilence(controller: Controller, name: str) -> None:
    await _mute_everywhere(controller, name, False)


async def _mute_everywhere(controller: Controller, name: str, muted: bool) -> None:
    assert controller.launch.owner
    if name_key(name) == name_key(controller.client.name):
        raise mistake("That is you.")
    controller.display.tell(await controller.launch.owner.mute(name, muted))


@command("token NAME", "server", "A fresh token, for a friend whose name is taken.")
async def _token(controller: Controller, name: str) -> None:
    assert controller.launch.issue_token
    if name_key(name) == name_key(controller.client.name):
        raise mistake("That is your own name, and this console holds its token.")
    token = await controller.launch.issue_token(name)
    use = f"Give this to {name} alone. They are signed out, and are asked for it when they return."
    controller.display.show(
        Page(f"A fresh token for {name}", [use, "", [("strong", f"    {token}")]])
    )
