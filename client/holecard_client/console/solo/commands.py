"""Commands that start a game by yourself: Free Play, or for the credits of your bankroll."""

from holecard_client import Message, Rules, TableView, events
from holecard_client.coach.record import Record
from holecard_client.console.catalogue import command, mistake
from holecard_client.console.controller import Controller
from holecard_client.console.input.intents import Answer
from holecard_client.console.solo.bankroll import FRESH_START, STAKES, Bankroll
from holecard_client.console.table.narration import Note, dealer_result, seat_result
from holecard_client.console.table.status import has_bet
from holecard_client.console.text.words import card_names
from holecard_common.typed.rule_names import as_rules
from holecard_protocol.credits import TENTHS, format_credits
from holecard_protocol.options import OptionError
from holecard_protocol.rules import changes
from holecard_protocol.table import TableSettings

NO_CREDITS = "Second chances is for Free Play only: nobody should bet against a dealer who cheats."
_HELD = "Another console is playing with your bankroll, so this one has Free Play."
_FREE = TableSettings(name="Solo", listed=False, decision_s=0)
_CREDITS = TableSettings(name="Solo", listed=False, decision_s=0, stakes=STAKES)


@command("solo [RULES]", "lobby", "Play by yourself, with no bets or clock: /solo vegas H17")
async def _solo(controller: Controller, words: str) -> None:
    try:
        rules = as_rules(words, controller.launch.rules)
    except OptionError as error:
        raise mistake(str(error)) from None
    await play_free(controller, rules)


@command("credits", "solo", "Play for credits, from a bankroll that lasts between runs.")
async def _credits(controller: Controller, _: str) -> None:
    rules = _rules_to_keep(controller)
    if rules.second_chances:
        raise mistake(NO_CREDITS)
    if controller.table and controller.table.view.id == _bankroll(controller).table_id:
        raise mistake("You are playing for credits already. /free plays without bets.")
    if not _bankroll(controller).take():
        raise mistake(_HELD)
    await _stake(controller, rules)
    controller.files.remember(solo_mode="credits", solo_rules=changes(rules))
    controller.tell_warnings()


@command("free", "solo", "Play without bets. Your bankroll waits for you.")
async def _free(controller: Controller, _: str) -> None:
    rules = _rules_to_keep(controller)
    if not controller.table or controller.table.view.settings.stakes:
        await play_free(controller, rules)
    else:
        _bankroll(controller).let_go()
        controller.display.tell("This is Free Play already. /credits plays for credits.")
    controller.files.remember(solo_mode="free", solo_rules=changes(rules))


async def play_free(controller: Controller, rules: Rules) -> None:
    """Deals the first hand at once."""
    view = await controller.client.create(_FREE, rules)
    controller.coach.solo_table_id = view.id
    if bankroll := controller.launch.bankroll:
        bankroll.let_go()
    if controller.table and (question := controller.table.question):
        await controller.answer(Answer(question.asked, "ready"))


async def play_for_credits(controller: Controller, rules: Rules) -> None:
    """Or Free Play, with the reason, if that cannot be."""
    if rules.second_chances or not _bankroll(controller).take():
        await play_free(controller, rules)
        controller.note(Note(NO_CREDITS if rules.second_chances else _HELD, "notice"))
    else:
        await _stake(controller, rules)


def _bankroll(controller: Controller) -> Bankroll:
    assert controller.launch.bankroll
    return controller.launch.bankroll


def _rules_to_keep(controller: Controller) -> Rules:
    """A change of mode keeps the table's rules. It must not cost a hand that has a bet on it."""
    view = controller.client.view
    if not view:
        return controller.launch.rules
    if has_bet(view, controller.client.seat):
        raise mistake("Finish this hand first: you have credits on it.")
    return view.rules


async def _stake(controller: Controller, rules: Rules) -> None:
    bankroll = _bankroll(controller)
    coach = controller.coach
    recorded = await coach.recorder.read(Record.last_stack)
    tenths = bankroll.stake(controller.client.name, recorded)
    view = await controller.client.create(_CREDITS, rules)
    bankroll.table_id = view.id
    if view.phase != "playing":
        if tenths != recorded:
            coach.add_stack(tenths)
        kept = f"Your bankroll of {format_credits(tenths)} credits is kept. For no bets, /free."
        controller.note(Note(FRESH_START if tenths < STAKES.min_bet * TENTHS else kept, "hint"))
    elif view.rules == rules:
        controller.note(Note("This is the hand that you left unfinished.", "notice"))
    else:
        controller.note(Note("First, the hand that you left, under its own rules.", "notice"))
        _change_rules_after_the_hand(controller, view, rules)


def _change_rules_after_the_hand(controller: Controller, view: TableView, rules: Rules) -> None:
    def hear(message: Message) -> None:
        if not isinstance(message, events.Settled):
            return
        stop_listening()
        seat = view.seat_of(controller.client.player_id)
        if controller.client.view is view and seat and seat.presence == "here":
            dealer = f"Dealer {dealer_result(view)} ({card_names(view.dealer)})."
            controller.start(move_on(f"You {seat_result(seat)} on that hand. {dealer}"))

    async def move_on(result: str) -> None:
        await _stake(controller, rules)
        controller.note(Note(result, "notice"))

    stop_listening = controller.client.listen(hear)
