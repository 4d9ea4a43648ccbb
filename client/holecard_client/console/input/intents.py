"""What a line typed at a table means: a move, a bet, a command or chat."""

import re
import unicodedata
from dataclasses import dataclass

from holecard_client.console.text.words import either
from holecard_common.typed.numerals import Ambiguous, NumeralError, looks_like_amount, read_amount
from holecard_protocol.events import Asked
from holecard_protocol.text import clean

LETTERS = {"hit": "h", "stand": "s", "double": "d", "split": "p", "surrender": "r"}
_SPELLINGS = {
    "hit": ("hit me", "hitme", "hit it", "hit me again", "hit again", "twist", "another card"),
    "stand": ("stay", "stick", "stand pat", "stay pat", "stay put"),
    "double": ("double down", "doubledown", "dd", "dbl", "dbl down", "double it", "double up"),
    "split": ("sp", "spl", "split it", "split them", "split em", "split 'em"),
    "surrender": ("sur", "surr"),
}
_MOVES = {word: move for move in LETTERS for word in (move, LETTERS[move], *_SPELLINGS[move])}
# On your turn these may be a move, and may be chat.
_NEAR_MOVES = {"card": "hit", "another": "hit", "one more": "hit", "draw": "hit"}
_NEAR_MOVES |= {"hold": "stand", "pass": "stand", "fold": "surrender", "give up": "surrender"}
_YES = ("y", "yes", "yeah", "yep", "yup", "take it", "take insurance")
_NO = ("n", "no", "nope", "nah", "decline", "no insurance")
_OFFERS = {"insurance": "insurance", "insure": "insurance", "even money": "even_money"}
_SHARES = {
    **dict.fromkeys(("min", "minimum", "min bet"), "min"),
    **dict.fromkeys(("all", "all in", "allin", "go all in", "i'm all in", "im all in"), "all"),
    **dict.fromkeys(("max", "maximum", "max bet"), "all"),
    **dict.fromkeys(("rebet", "same bet"), "usual"),
    "half": "half",
}
_THANKS = r"(?:,? (?:please|pls|plz|thanks|thank you|thx))?"
_POLITE = re.compile(
    rf"(?:ok(?:ay)?,? )?(?:please |i |i'?ll |i will |let'?s )?(.+?){_THANKS}[.,! ]*"
)
# `bet 21!` is a bet, and `21!` a cheer.
_BET = re.compile(
    r"(?P<verb>(?:i |i['’]ll )?(?:bet|ｂｅｔ|wager) ?[:=]? ?|b )?"
    rf"(?P<amount>.+?){_THANKS}(?(verb)!*)",
    re.IGNORECASE,
)
# No amount, and no chat either: `10²`, `25-50`, `2/3`, `2k5`, `1 mil`, `1O0`, `2x`, `25\`.
_NUMBERS_ONLY = re.compile(
    r"""(?=.*\d)(?:[\d.,'·" +*/\\$€£¢%²³½＋－−-]|(?<=\d)(?:kk?|x|oo+|o\d)|x\d|mil)++""",
    re.IGNORECASE,
)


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


def is_command(text: str) -> bool:
    return text.startswith(("/", "／"))


def fold(text: str) -> str:
    """One spelling for any letter case or width. Not for amounts: it makes 102 of 10²."""
    return unicodedata.normalize("NFKC", clean(text)).lower()


def read_command(text: str) -> Command | Say:
    typed, _, argument = clean(text)[1:].partition(" ")
    name = fold(typed)
    return Say(argument) if name == "say" and argument else Command(name, argument)


def read_line(
    text: str,
    question: Question | None,
    number: int | None,
    *,
    pasted: bool = False,
    idle: str = "It is not your turn.",
    no_bets: str = "",
) -> Intent:
    """`number` is the decision during which the line was begun.

    `idle` says why no decision is open. `no_bets` says why no bet is taken, if you ever bet here.
    """
    text = clean(text)
    word = _word(text)
    if pasted and text:
        return Say(text)
    if is_command(text):
        return read_command(text)
    if word == "?":
        return Command("hint", label="HINT")
    intent = _answer(text, word, question) if question else None
    if question and isinstance(intent, Answer) and number != question.asked.decision:
        return Held("That was begun before you were asked. Type it again.") if text else Nothing()
    if intent:
        return intent
    if question and word in ("y", "n"):
        return Held(f"Nothing is on offer. To chat, type /say {text}")
    if word in _MOVES or word in ("y", "n"):
        return Held(f"{idle} To chat, type /say {text}")
    # On your own turn, a bare 21 or "all" is talk about the hand.
    if no_bets and _bet_in(text) and not (question and (text.isdecimal() or text.isalpha())):
        return Held(f"{no_bets} To chat, type /say {text}")
    return Say(text) if text else Nothing()


def may_answer(text: str) -> bool:
    """Whether some decision could take this line as its answer."""
    word = _word(text)
    words = ("", "?", *_OFFERS, *_MOVES, *_YES, *_NO)
    return word in words or bool(_bet_in(clean(text)) or _slip_for(word))


def _word(text: str) -> str:
    """What a line says, without the manners around it: `Hit me, please!` is `hit me`."""
    plain = re.sub(r"(?<=\w)[-_](?=\w)", " ", fold(text).replace("’", "'").replace("。", "."))
    polite = _POLITE.fullmatch(plain)
    return polite[1] if polite else plain


def _answer(text: str, word: str, question: Question) -> Answer | Held | None:
    asked = question.asked
    if asked.kind == "ready":
        return Answer(asked, "ready") if word in ("", "deal") else None
    if asked.kind == "bet":
        return _bet(text, word, question)
    if asked.kind == "offer":
        offer = question.offer
        if word in _YES or (_MOVES | _OFFERS).get(word) == offer:
            return Answer(asked, offer)
        if word in _NO:
            return Answer(asked, "decline")
        return Held("Answer the offer first: y or n.") if word in _MOVES | _OFFERS else None
    if move := _MOVES.get(word):
        if move in asked.actions:
            return Answer(asked, move)
        return Held(f"You cannot {move} now. You can {either(asked.actions)}.")
    if move := _slip_for(word) or _NEAR_MOVES.get(word):
        return Held(f"Did you mean {move}? Type {LETTERS[move]}, or /say {text} to chat.")
    return None


def _slip_for(word: str) -> str | None:
    """The move of which `word` is a scramble (`hti`), a clipping (`stnd`) or a stutter (`hh`)."""
    for move in LETTERS:
        # Without another letter it may be a word or a name: `hi`, `Stan`, `spit`.
        clipped = (move[:at] + move[at + 1 :] for at, char in enumerate(move) if char in "aeiour")
        if sorted(word) == sorted(move) or word in clipped:
            return move
    return _MOVES.get(re.sub(r"(.)\1+", r"\1", word))


def _bet_in(text: str) -> str | None:
    """The amount or the share that a line names, if it is nothing but a bet."""
    typed = _BET.fullmatch(text)
    # With a sign, it may be a raise, a result or just agreement: `+25`, `-500`, `+1`.
    if typed and looks_like_amount(typed["amount"]) and typed["amount"][0] not in "+-＋－−":
        return typed["amount"]
    word = _word(text)
    if word in ("min", "max", "half", "all"):
        word = fold(text)  # `Max!` is a greeting
    word = word.removeprefix("bet ")
    return word if word in _SHARES else None


def _is_numbers(text: str) -> bool:
    typed = _BET.fullmatch(text)
    return bool(typed and _NUMBERS_ONLY.fullmatch(typed["amount"]))


def _bet(text: str, word: str, question: Question) -> Answer | Held | None:
    if not text:
        return Answer(question.asked, "bet", question.usual_bet)
    limits = f"A bet is a whole number from {question.min_bet:,} to {question.max_bet:,}."
    typed = _bet_in(text)
    if not typed:
        if word == "bet" or _is_numbers(text):
            return Held(limits)
        return Held("Bet first: the cards come after.") if word in _MOVES else None
    if share := _SHARES.get(typed):
        stack = question.stack
        shares = {"min": 0, "half": stack // 2, "all": stack, "usual": question.usual_bet}
        return Answer(question.asked, "bet", question.within_limits(shares[share]))
    try:
        amount = read_amount(typed)
    except NumeralError as error:
        return Held(f"{limits} {error}" if isinstance(error, Ambiguous) else limits)
    if amount != question.within_limits(amount):
        return Held(limits)
    return Answer(question.asked, "bet", amount)
