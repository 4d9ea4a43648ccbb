"""Commands that work on every screen."""

from holecard_client.console.commands.catalogue import COMMANDS, HEADINGS, command, mistake
from holecard_client.console.controller import Controller
from holecard_client.console.model.status import leaving_warning
from holecard_client.console.pages import LEARN, Page, Term, rules_page


@command("rules", "anywhere", "This table's rules, and their house edge.")
async def _rules(controller: Controller, _: str) -> None:
    table = controller.table.view if controller.table else controller.lobby.chosen
    if not table:
        raise mistake("There is no table in view. /learn has the rules of the game.")
    controller.display.show(rules_page(table.settings, table.rules))


@command(
    "learn [off]", "anywhere", "The game in one screen, then a hint on every turn.", words=["off"]
)
async def _learn(controller: Controller, off: str) -> None:
    controller.learning = off.lower() not in ("off", "no", "stop")
    if not controller.learning:
        controller.display.tell("Hints are off. ? still gives one.")
        return
    controller.display.show(LEARN)
    if controller.table and controller.table.question and controller.table.view.phase == "playing":
        await controller.give_hint()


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
    for scope, heading in HEADINGS.items():
        if scope != "server" or controller.launch.issue_token:
            body += ["", heading]
            body += [(s.usage, s.about) for s in COMMANDS.values() if s.scope == scope]
    controller.display.show(Page("Help", body))


@command("quit", "anywhere", "Leave Holecard.", also=["exit"])
async def _quit(controller: Controller, _: str) -> None:
    if controller.launch.issue_token or leaving_warning(controller.table):
        controller.display.confirm(quit_question(controller), controller.quit)
    else:
        await controller.quit()


def quit_question(controller: Controller) -> str:
    if controller.launch.issue_token:
        warning = leaving_warning(controller.table, seat_is_kept=True)
        return f"{warning}You run this server: quitting stops the game for everyone. Quit?"
    if controller.table:
        return f"{leaving_warning(controller.table)}Leave the table and quit?"
    return "Quit Holecard?"
