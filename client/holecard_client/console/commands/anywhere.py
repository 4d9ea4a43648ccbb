"""Commands that work on every screen."""

from holecard_client import Client
from holecard_client.console.catalogue import HEADINGS, command, declared, mistake
from holecard_client.console.controller import Controller
from holecard_client.console.pages import Page, Term, rules_page
from holecard_client.console.table.status import leaving_warning
from holecard_common.typed.options import unquoted
from holecard_protocol.text import clean


@command("rules", "anywhere", "This table's rules, and their house edge.")
async def _rules(controller: Controller, _: str) -> None:
    table = controller.table.view if controller.table else controller.lobby.chosen
    if room := controller.tournaments.in_view:
        controller.display.show(rules_page(room.tournament.settings, room.tournament.rules))
        return
    if not table:
        raise mistake("There is no table in view. /learn has the rules of the game.")
    controller.display.show(rules_page(table.settings, table.rules))


@command("help", "anywhere", "This page.", also=["?", ""])
async def _help(controller: Controller, _: str) -> None:
    body: list[str | Term] = [
        ("h s d p r", "Hit, stand, double, split, surrender. Then Enter."),
        ("25, min, half, all", "A bet. Enter alone repeats your last one."),
        ("y n", "Take or refuse an offer."),
        ("Anything else", "Chat. The word left of > says what Enter will do."),
        ("Esc, Up", "Set the line aside, and bring it back."),
        ("Tab, PgUp", "Complete a command. Read earlier chat."),
        ("Ctrl-C", "Clear the line, or leave."),
    ]
    launch = controller.launch
    for scope, heading in HEADINGS.items():
        if {"server": launch.issue_token, "solo": launch.bankroll}.get(scope, True):
            body += ["", heading]
            body += [(s.usage, s.about) for s in declared() if s.scope == scope]
    controller.display.show(Page("Help", body))


@command("name NEW", "anywhere", "Change your name. Your seat, credits and record stay yours.")
async def _name(controller: Controller, typed: str) -> None:
    await controller.client.rename(unquoted(typed))
    controller.display.tell(f"You are now called {clean(controller.client.name)}.")


@command("code", "anywhere", "For an ssh guest, the code that brings you back.")
async def _code(controller: Controller, _: str) -> None:
    if not (controller.launch.over_ssh and controller.client.token):
        raise mistake("Only an ssh guest needs a code to come back.")
    controller.display.show(Page("Your code", [about_code(controller.client)]))


def about_code(guest: Client) -> str:
    return f"The code {guest.token} brings you back as {clean(guest.name)}: keep it to yourself."


@command("quit", "anywhere", "Leave Holecard.", also=["exit"])
async def _quit(controller: Controller, _: str) -> None:
    if (
        controller.launch.issue_token
        or leaving_warning(controller.table)
        or controller.tournaments.still_in
    ):
        controller.display.confirm(quit_question(controller), controller.quit)
    else:
        await controller.quit()


def quit_question(controller: Controller) -> str:
    if controller.launch.issue_token:
        warning = leaving_warning(controller.table, seat_is_kept=True)
        warning = "" if controller.tournaments.in_view else warning
        return f"You run this server: quitting stops the game for everyone. {warning}Quit?"
    if controller.table:
        warning = leaving_warning(controller.table, seat_is_kept=controller.hand_is_kept)
        if controller.hand_is_kept and controller.coach.fails_to_save:
            warning = "Your hand and your bankroll could not be saved. "
        return f"{warning}Leave the table and quit?"
    return f"{controller.tournaments.absence()}Quit Holecard?"
