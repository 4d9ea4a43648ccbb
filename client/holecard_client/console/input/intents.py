"""What a line typed at a table means: a move, a bet, a command or chat."""

import re
from dataclasses import dataclass

from holecard_client.console.text.words import either
from holecard_protocol.events import Asked
from holecard_protocol.text import clean

LETTERS = {"hit": "h", "stand": "s", "double": "d", "split": "p", "surrender": "r"}
_MOVES = {word: move for move, letter in LETTERS.items() for word in (move, letter)}
_YES = ("y", "yes")
_NO = ("n", "no", "decline")
_LIKE_A_BET = re.compile(r"(?:bet )?([-+]?\$? ?[-+]?[\d.,]*\d[\d.,]*|min|half|all|all in|max)")
_WHOLE = re.compile(r"\d{1,15}|\d{1,3}(,\d{3}){1,4}")


@dataclass(frozen=True)
class Question:
    """Your open decision, and what a bet is measured against."""

    asked: Asked
    stack: int = 0
    last_bet: int | None = None

    @property
    def min_bet(self) -> int:
        return self.asked.min_bet or 1

    @property
    def max_bet(self) -> int:
        return min(self.asked.max_bet or self.stack, self.stack)

    @property
    def usual_bet(self) -> int:
        return self.within_limits(self.last_bet or 0)

    @property
    def offer(self) -> str:
        return next((action for action in self.asked.actions if action != "decline"), "decline")

    def within_limits(self, amount: int) -> int:
        return max(self.min_bet, min(amount, self.max_bet))


@dataclass(frozen=True)
class Answer:
    asked: Asked
    action: str
    amount: int = 0

    @property
    def label(self) -> str:
        if self.action == "bet":
            return f"BET {self.amount:,}"
        return "DEAL" if self.action == "ready" else self.action.replace("_", " ").upper()


@dataclass(frozen=True)
class Say:
    text: str
    label = "SAY"


@dataclass(frozen=True)
class Command:
    name: str
    argument: str = ""
    label: str = "COMMAND"


@dataclass(frozen=True)
class Held:
    """A line that is not sent, and why."""

    reason: str
    label = "HELD"


@dataclass(frozen=True)
class Nothing:
    label: str = ""


Intent = Answer | Say | Command | Held | Nothing


def read_command(text: str) -> Command | Say:
    name, _, argument = clean(text).removeprefix("/").partition(" ")
    return Say(argument) if name.lower() == "say" and argument else Command(name.lower(), argument)


def read_line(
    text: str,
    question: Question | None,
    number: int | None,
    *,
    pasted: bool = False,
    idle: str = "It is not your turn.",
) -> Intent:
    """`number` is the decision during which the line was begun. `idle` says why none is open."""
    text = clean(text)
    word = text.lower()
    if pasted and text:
        return Say(text)
    if text.startswith("/"):
        return read_command(text)
    if word == "?":
        return Command("hint", label="HINT")
    intent = _answer(word, question) if question else None
    if question and isinstance(intent, Answer) and number != question.asked.decision:
        return Held("That was begun before you were asked. Type it again.") if text else Nothing()
    if intent:
        return intent
    if word in _MOVES or word in ("y", "n"):
        return Held(f"{idle} To chat, type /say {text}")
    return Say(text) if text else Nothing()


def may_answer(text: str) -> bool:
    """Whether some decision could take this line as its answer."""
    word = clean(text).lower()
    words = ("", "?", "insurance", "even money", "even_money", *_MOVES, *_YES, *_NO)
    return word in words or bool(_LIKE_A_BET.fullmatch(word) or _meant(word))


def _answer(word: str, question: Question) -> Answer | Held | None:
    asked = question.asked
    if asked.kind == "ready":
        return None if word else Answer(asked, "ready")
    if asked.kind == "bet":
        return _bet(word, question)
    if asked.kind == "offer":
        offer = question.offer
        if word in _YES or _MOVES.get(word, word.replace(" ", "_")) == offer:
            return Answer(asked, offer)
        if word in _NO:
            return Answer(asked, "decline")
        return Held("Answer the offer first: y or n.") if word in _MOVES else None
    if move := _MOVES.get(word):
        if move in asked.actions:
            return Answer(asked, move)
        return Held(f"You cannot {move} now. You can {either(asked.actions)}.")
    if move := _meant(word):
        return Held(f"Did you mean {move}? Type {LETTERS[move]}, or /say {word} to chat.")
    return None


def _meant(word: str) -> str | None:
    """The move of which `word` is a scramble (`hti`) or a stutter (`hh`, `hitt`)."""
    for spelling, move in _MOVES.items():
        if sorted(word) == sorted(spelling) or re.sub(r"(.)\1+", r"\1", word) == spelling:
            return move
    return None


def _bet(word: str, question: Question) -> Answer | Held | None:
    if not word:
        return Answer(question.asked, "bet", question.usual_bet)
    match = _LIKE_A_BET.fullmatch(word)
    if not match:
        return Held("Bet first: the cards come after.") if word in _MOVES else None
    typed = match[1].removeprefix("$").strip()
    if typed[0].isalpha():
        share = {"min": 0, "half": question.stack // 2}.get(typed, question.stack)
        return Answer(question.asked, "bet", question.within_limits(share))
    amount = int(typed.replace(",", "")) if _WHOLE.fullmatch(typed) else 0
    if amount != question.within_limits(amount):
        return Held(f"A bet is a whole number from {question.min_bet:,} to {question.max_bet:,}.")
    return Answer(question.asked, "bet", amount)
