"""The whole screen: the view that is up, a prompt, the input line and a row of keys."""

from holecard_client.console import commands
from holecard_client.console.displays.screen import Screen
from holecard_client.console.draw.frame import (
    Choice,
    Size,
    choice_lines,
    cut,
    input_line,
    prompt_rows,
    rows,
    rule,
)
from holecard_client.console.draw.space import share
from holecard_client.console.input.intents import Answer, Command, Held, Intent, Say
from holecard_client.console.lobby.draw import draw_lobby, list_rows, lobby_prompt
from holecard_client.console.lobby.draw_form import draw_form
from holecard_client.console.lobby.form import Form
from holecard_client.console.table.draw import draw_table, table_prompt
from holecard_client.console.table.status import awaited
from holecard_client.console.text.spans import Line, fit, length, spread, wrap
from holecard_client.console.text.words import counted
from holecard_client.console.tournament.draw_room import draw_room, room_prompt
from holecard_protocol.options import OptionError

_LEAST_COLUMNS = 24  # a narrower window shows the left of this: wrapping to less is slow and unread
_BODY_ROWS = 18  # with fewer than this above the prompt, the row of keys and the rule give way
_FORM_KEYS = [("Enter", "create"), ("Esc", "cancel"), ("Up/Down", "move")]


def draw(screen: Screen, size: Size) -> list[Line]:
    """Exactly `size.height` lines, each safe and exactly `size.width` columns."""
    width, height = max(size.width, _LEAST_COLUMNS), size.height
    alarm = _strip(screen.controller.alarm, "alarm", width, 3)
    banner = _banner(screen, width, max(height // 4, 3))
    if screen.form and not screen.page:
        keys = choice_lines([*_FORM_KEYS, ("Left/Right, Space", "change")], width)
        foot = [*banner, *map(_quiet, keys[:-1]), _footer(screen, keys[-1], width)]
        room = Size(width, height - len(alarm) - len(foot))
        body = draw_form(screen.form, room, _verdict(screen, screen.form))
    else:
        # What is kept for the prompt is the same from one moment to the next, so nothing jumps.
        kept = 2 if screen.page and not screen.controller.table else prompt_rows(width)
        given = share(height - kept - 1, ("body", 0, _BODY_ROWS), ("keys", 1), ("rule", 1))
        foot = [
            *(banner or [rule(width)] * given["rule"]),
            *_prompt(screen, width),
            _input(screen, size.width, has_keys=bool(given["keys"])),
            *[_footer(screen, choice_lines(_keys(screen), width)[0], width)] * given["keys"],
        ]
        lent = kept + 1 + given["keys"] + given["rule"] - len(foot)
        body = _body(screen, Size(width, height - len(alarm) - len(foot), lent))
    body[1:1] = alarm
    return [fit(line, size.width) for line in rows([*body, *foot][-height:], height)]


def _body(screen: Screen, size: Size) -> list[Line]:
    controller = screen.controller
    if size.height < 1:
        return []
    if reader := screen.reader:
        edge = screen.edges.sentence(reader.page.edge_of) if reader.page.edge_of else ""
        lines = reader.draw(size, edge, grows=screen.shows_chat)
        if reader.following:
            screen.unread = 0
        if reader.to_scroll:
            screen.redraw()
        return lines
    if controller.table:
        if not screen.drawn_table or screen.drawn_table[0] != size:
            screen.drawn_table = (size, draw_table(controller.table, size, solo=controller.solo))
        return list(screen.drawn_table[1])
    if room := controller.room:
        return draw_room(room, size, controller.launch.inviting(room.code), solo=controller.solo)
    lobby = controller.lobby
    lounge = controller.lounge if controller.lounge.is_open else None
    invitation = controller.launch.invitation
    if lobby.resize(list_rows(size, invitation, lounge)):
        screen.list_again()
    edge = screen.edges.sentence(lobby.chosen.rules) if lobby.chosen else ""
    who = controller.client.name + f" {controller.launch.place}" * (size.width >= 60)
    return draw_lobby(lobby, size, who, edge, invitation, lounge)


def _verdict(screen: Screen, form: Form) -> tuple[str, str]:
    try:
        form.check()
        return "strong", screen.edges.sentence(form.rules())
    except OptionError as error:
        return "loss", str(error)


def _prompt(screen: Screen, width: int) -> list[Line]:
    controller = screen.controller
    if asked := screen.confirmation:
        choices = [("y", "Yes"), ("n", "No")]
        if asked.then == controller.quit and controller.table:
            choices = [("y", "Quit"), ("l", "Go to the lobby"), ("n", "Stay")]
        question = [[("", " "), ("turn", f" {part} ")] for part in wrap(asked.question, width - 3)]
        return [*question, *choice_lines(choices, width)]
    if controller.table:
        return table_prompt(controller.table, width)
    if controller.client.status.state == "reconnecting":
        return [[("", " "), ("alarm", " Connection lost: reconnecting. ")], []]
    if screen.page:
        return [[], *choice_lines([("Enter", "Go back")], width)]
    if controller.room:
        return room_prompt(controller.room, width)
    if controller.lounge.chatting:
        ways = [("Tab", "Back to the tables"), ("PgUp", "Earlier chat"), ("/who", "Who is online")]
        return [[("", " "), ("strong", "Type to chat with the lobby.")], *choice_lines(ways, width)]
    own = controller.tournaments.own
    entered = own.name if own and controller.tournaments.still_in else ""
    return lobby_prompt(controller.lobby, width, entered)


def _banner(screen: Screen, width: int, height: int) -> list[Line]:
    """A message, why the line is held, or what the command being typed could be."""
    intent = screen.intent()
    text = screen.editor.draft.text
    message = intent.reason if isinstance(intent, Held) else _news(screen)
    style = "message"
    if text.startswith("/") and not screen.editor.draft.pasted and not message:
        style = "menu"
        message = commands.suggestion(screen.controller, text)
        height = 3
    return _strip(message, style, width, height)


def _strip(text: str, style: str, width: int, height: int) -> list[Line]:
    lines: list[Line] = [[("", f" {part}")] for part in wrap(text, width - 2)] if text else []
    return [fit(line, width, style) for line in cut(lines, height, width)]


def _news(screen: Screen) -> str:
    unread = ""
    if screen.page and screen.unread:
        way = "PgDn" if screen.shows_chat else "Esc"
        unread = f"{counted(screen.unread, 'new chat message')}: press {way}."
    return " ".join(filter(None, [screen.news, screen.message, unread]))


def _input(screen: Screen, width: int, *, has_keys: bool) -> Line:
    intent = screen.intent()
    draft = screen.editor.draft
    table = screen.controller.table
    styles = {Answer: "armed", Held: "loss", Say: "speaker", Command: "key"}
    label: Line = [(styles.get(type(intent), "strong"), intent.label)]
    if draft.text:
        aside = _effect(intent, "the table" if table else "everyone")
    else:
        aside = (awaited(table) if table else "") or ("" if has_keys else "/help")
    return input_line(label, draft.text, draft.cursor, aside, width)


def _effect(intent: Intent, hearers: str) -> str:
    if isinstance(intent, Answer):
        verbs = {"insurance": "takes insurance", "even_money": "takes even money"}
        return f"Enter {verbs.get(intent.action, intent.action + 's')}"
    return f"Enter sends it to {hearers}" if isinstance(intent, Say) else ""


def _keys(screen: Screen) -> list[Choice]:
    if screen.page:
        return [("Esc", "back"), ("/", "commands"), ("F1", "help")]
    room = screen.controller.room
    if room and room.why_no_chat:
        return [("/", "commands"), ("F1", "help"), ("Ctrl-C", "quit")]
    if screen.controller.table or room:
        chat = [] if screen.controller.solo else [("", "Type to chat")]
        return [*chat, ("/", "commands"), ("PgUp", "history"), ("F1", "help"), ("Ctrl-C", "leave")]
    if screen.controller.lounge.chatting:
        return [("/", "commands"), ("F1", "help"), ("Ctrl-C", "quit")]
    second = ("Tab", "chat") if screen.controller.lounge.is_open else ("Enter", "confirm")
    choose = [("Up/Down", "choose"), second, ("/", "commands")]
    return [*choose, ("F1", "help"), ("Ctrl-C", "quit")]


def _quiet(keys: Line) -> Line:
    return [("" if style else "dim", text) for style, text in keys]


def _footer(screen: Screen, keys: Line, width: int) -> Line:
    """The prompt says so too when the connection is lost, but a form has no prompt."""
    if screen.controller.client.status.state != "online":
        link: Line = [("alarm", "reconnecting")]
        return spread(fit(_quiet(keys), width - length(link) - 2), link, width)
    return spread(_quiet(keys), [("dim", "" if screen.controller.solo else "online")], width)
