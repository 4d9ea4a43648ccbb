"""Commands that work on every screen."""

from holecard_client.console.commands.catalogue import COMMANDS, HEADINGS, command, mistake
from holecard_client.console.pages import LEARN, Page, Term, rules_page
from holecard_client.console.visit import Visit


@command("rules", "anywhere", "This table's rules, and their house edge.")
async def _rules(visit: Visit, _: str) -> None:
    table = visit.table.view if visit.table else visit.lobby.chosen
    if not table:
        raise mistake("There is no table in view. /learn has the rules of the game.")
    visit.display.show(rules_page(table.settings, table.rules))


@command("learn [off]", "anywhere", "The game in one screen, then a hint on every turn.")
async def _learn(visit: Visit, off: str) -> None:
    visit.learning = off.lower() not in ("off", "no", "stop")
    if not visit.learning:
        visit.display.tell("Hints are off. ? still gives one.")
        return
    visit.display.show(LEARN)
    if visit.table and visit.table.question and visit.table.view.phase == "playing":
        await visit.give_hint()


@command("help", "anywhere", "This page.")
async def _help(visit: Visit, _: str) -> None:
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
        if scope != "server" or visit.venue.issue_token:
            body += ["", heading]
            body += [(s.usage, s.about) for s in COMMANDS.values() if s.scope == scope]
    visit.display.show(Page("Help", body))


@command("quit", "anywhere", "Leave Holecard.")
async def _quit(visit: Visit, _: str) -> None:
    if visit.venue.issue_token:
        visit.display.confirm(quit_question(visit), visit.quit)
    else:
        await visit.quit()


def quit_question(visit: Visit) -> str:
    if visit.venue.issue_token:
        return "You run this server: quitting stops the game for everyone. Quit?"
    return "Leave the table and quit?" if visit.table else "Quit Holecard?"
