"""The whole screen: the view that is up, a prompt, the input line and a row of keys."""

from holecard_client.console import commands
from holecard_client.console.displays.screen import Screen
from holecard_client.console.draw.frame import (
    Choice,
    Size,
    choice_line,
    input_line,
    rows,
    rule,
    title_bar,
)
from holecard_client.console.input.intents import Answer, Command, Held, Intent, Say
from holecard_client.console.lobby.draw import draw_lobby, list_rows, lobby_prompt
from holecard_client.console.lobby.draw_form import draw_form
from holecard_client.console.lobby.form import Form
from holecard_client.console.pages import Page
from holecard_client.console.table.draw import draw_small_table, draw_table, table_prompt
from holecard_client.console.table.status import awaited
from holecard_client.console.text.spans import Line, fit, length, spread, wrap
from holecard_client.console.text.words import counted
from holecard_client.console.tournament.draw_room import draw_room, room_prompt
from holecard_protocol.options import OptionError

_MESSAGE_ROWS = 3


def draw(screen: Screen, size: Size) -> list[Line]:
    """Exactly `size.height` lines, each safe and exactly `size.width` columns."""
    width, height = size
    alarm = (
        [fit([("", f" {screen.controller.alarm}")], width, "alarm")]
        if screen.controller.alarm
        else []
    )
    room = height - len(alarm)
    if screen.form and not screen.page:
        body = draw_form(screen.form, Size(width, room - 1), _verdict(screen, screen.form))
        keys = [("Enter", "create"), ("Esc", "cancel"), ("Up/Down", "move")]
        foot = [_footer(screen, [*keys, ("Left/Right, Space", "change")], width)]
    else:
        foot = [*_prompt(screen, width), _input(screen, width)]
        if not size.small:
            foot = [rule(width), *foot, _footer(screen, _keys(screen), width)]
        elif height < 6:
            del foot[1]
        body = _body(screen, Size(width, room - len(foot)), size)
    body[1:1] = alarm
    if banner := _banner(screen, width):
        if not size.small and len(foot) > 1:
            body.append(foot.pop(0))  # it covers the rule, so that one row hides no chat
        body[-len(banner) :] = banner
    return [fit(line, width) for line in [*body, *foot][-height:]]


def _body(screen: Screen, room: Size, whole: Size) -> list[Line]:
    controller = screen.controller
    if screen.page:
        return _page(screen, screen.page, room)
    if controller.table:
        if not screen.drawn_table or screen.drawn_table[0] != (room, whole):
            lines = (draw_small_table if whole.small else draw_table)(controller.table, room)
            screen.drawn_table = ((room, whole), lines)
        return list(screen.drawn_table[1])
    if controller.room:
        return draw_room(controller.room, room, controller.launch.inviting(controller.room.code))
    lobby = controller.lobby
    invitation = controller.launch.invitation
    if lobby.resize(list_rows(room, invitation, small=whole.small)):
        screen.list_again()
    edge = screen.edges.sentence(lobby.chosen.rules) if lobby.chosen and not whole.small else ""
    who = f"{controller.client.name} {controller.launch.place}"
    return draw_lobby(lobby, room, who, edge, invitation, small=whole.small)


def _page(screen: Screen, page: Page, size: Size) -> list[Line]:
    lines = page.lines(size.width, screen.edges.sentence(page.edge_of) if page.edge_of else "")
    room = screen.page_rows = max(size.height - 1, 1)
    last = max(len(lines) - room, 0)
    top = screen.top = last if screen.top < 0 else min(screen.top, last)
    screen.following = screen.shows_chat and top == last
    if screen.following:
        screen.unread = 0
    where = f"{top + 1}-{top + room} of {len(lines)}   Up/Down, PgUp/PgDn" if last else ""
    spacer: list[Line] = [[]] if len(lines) < room else []
    title = title_bar([("strong", page.title)], where, size.width)
    return [title, *rows([*spacer, *lines[top:]], room)]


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
        return [*question, choice_line(choices, width)]
    if controller.table:
        return table_prompt(controller.table, width)
    if controller.client.status.state == "reconnecting":
        return [[("", " "), ("alarm", " Connection lost: reconnecting. ")], []]
    if screen.page:
        return [[], choice_line([("Enter", "Go back")], width)]
    if controller.room:
        return room_prompt(controller.room, width)
    prompt = lobby_prompt(controller.lobby, width)
    if (own := controller.tournaments.own) and controller.tournaments.still_in:
        prompt[1] = [
            ("notice", f" You are in {own.name}."),
            *choice_line([("t", "Go back")], width),
        ]
    return prompt


def _banner(screen: Screen, width: int) -> list[Line]:
    """A message, why the line is held, or what the command being typed could be."""
    intent = screen.intent()
    text = screen.editor.draft.text
    message = intent.reason if isinstance(intent, Held) else _news(screen)
    style = "message"
    if text.startswith("/") and not screen.editor.draft.pasted and not message:
        style = "menu"
        message = commands.suggestion(screen.controller, text)
    parts = wrap(message, width - 2)[:_MESSAGE_ROWS] if message else []
    return [fit([("", f" {part}")], width, style) for part in parts]


def _news(screen: Screen) -> str:
    unread = ""
    if screen.page and screen.unread:
        way = "PgDn" if screen.shows_chat else "Esc"
        unread = f"{counted(screen.unread, 'new chat message')}: press {way}."
    return " ".join(filter(None, [screen.news, screen.message, unread]))


def _input(screen: Screen, width: int) -> Line:
    intent = screen.intent()
    draft = screen.editor.draft
    table = screen.controller.table
    styles = {Answer: "armed", Held: "loss", Say: "speaker", Command: "key"}
    label: Line = [(styles.get(type(intent), "strong"), intent.label)]
    aside = (
        _effect(intent, "the table" if table else "everyone")
        if draft.text
        else awaited(table)
        if table
        else ""
    )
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
        chat = [("", "Type to chat"), ("/", "commands"), ("PgUp", "history")]
        return [*chat, ("F1", "help"), ("Ctrl-C", "leave")]
    choose = [("Up/Down", "choose"), ("Enter", "confirm"), ("/", "commands")]
    return [*choose, ("F1", "help"), ("Ctrl-C", "quit")]


def _footer(screen: Screen, keys: list[Choice], width: int) -> Line:
    online = screen.controller.client.status.state == "online"
    link: Line = [("dim", "online") if online else ("alarm", "reconnecting")]
    line = choice_line(keys, width - length(link) - 2)
    return spread([("" if style else "dim", text) for style, text in line], link, width)
