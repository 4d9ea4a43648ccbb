"""`holecard drill`: practise the chart, the count or index plays, one question after another."""

import os

import click
from msgspec.structs import replace

from holecard_client.coach.drills.chart import KINDS
from holecard_client.coach.plan import NO_COUNT, Plan, read_plan_indices
from holecard_client.coach.record import Record
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.console.drills.quiz import Quiz
from holecard_client.console.drills.sittings import drill_chart, drill_count, drill_indices
from holecard_client.console.local_files import LocalFiles
from holecard_client.console.startup.runner import choose_display_mode
from holecard_client.counting.counts import COUNTS, read_count
from holecard_client.counting.indices import LIST_NAMES, list_named
from holecard_common.commands import Command
from holecard_common.flags import Count, Duration
from holecard_common.paths import data_folder, read_path
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules


@click.command(cls=Command)
@click.argument("words", nargs=-1, metavar="[WHAT]...")
@advised_rules
@click.option(
    "--questions", type=Count(1), default=20, metavar="N", help="How many to ask. Default: 20."
)
@click.option("--count", "counting", is_flag=True, help="Practise keeping the count instead.")
@click.option("--indices", is_flag=True, help="Practise the move at a given count instead.")
@click.option(
    "--pace",
    type=Duration(0, 60),
    metavar="SECONDS",
    help="With --count, how long each card is shown. Default: 1, or 0 on a pipe.",
)
@click.option("--plain", is_flag=True, help="Write cards, and draw none. Automatic on a pipe.")
@click.option("--ascii", "ascii_cards", is_flag=True, help="Write cards as Ks 10h.")
def drill(
    rules: Rules,
    words: tuple[str, ...],
    questions: int,
    counting: bool,
    indices: bool,
    pace: float | None,
    plain: bool,
    ascii_cards: bool,
) -> None:
    """Practise the best move, on the hands that you get wrong and that cost the most.

    WHAT chooses the hands: hard, soft, pairs or surrender. With --count or --indices it may name
    your count, such as zen, and your indices: auto, i18, i18+fab4 or a file. Both are remembered.
    """
    if pace is not None and (indices or not counting):
        raise click.UsageError("--pace is for the counting drill: use --count alone.")
    if (counting or indices) and rules.spanish_21:
        raise click.ClickException(NO_COUNT)
    files = LocalFiles(data_folder())
    kinds, plan = _read_words(words, before := files.recall().plan, counting, indices)
    if "surrender" in kinds and rules.surrender == "none":
        raise click.UsageError("These rules have no surrender. Add --rule LS, or --preset vegas.")
    if plan != before:
        files.remember(plan=plan)
    mode = choose_display_mode(plain, ascii_cards)
    quiz = Quiz(*mode)
    for warning in files.warnings:
        quiz.say(warning)
    record = Record(files.folder, quiz.say)
    quiz.say(title := rules_in_words(rules, counted=counting or indices))
    if indices:
        try:
            drill_indices(quiz, rules, plan, kinds, questions, record)
        except OptionError as error:
            raise click.ClickException(str(error)) from None
    elif counting:
        pace_s = float(mode.keyboard) if pace is None else pace
        drill_count(quiz, rules, plan, pace_s, questions, record)
    else:
        drill_chart(quiz, rules, kinds, questions, record, title)


def _read_words(
    words: tuple[str, ...], plan: Plan, counting: bool, indices: bool
) -> tuple[set[str], Plan]:
    """The kinds of hand, and the plan with any count or indices that were named."""
    kinds = set()
    for word in words:
        parts = word.lower().replace(",", " ").replace("split", "pair").split()
        named = {part.removesuffix("s") for part in parts}
        try:
            if named and named <= KINDS and (indices or not counting):
                kinds |= named
            elif indices and (list_named(word) or os.path.exists(read_path(word))):
                plan = replace(plan, indices=read_plan_indices(word, may_be_file=True))
            elif counting or indices:
                plan = replace(plan, count=str(read_count(word)))
            else:
                counts = ", ".join(COUNTS)
                raise OptionError(f"Choose hard, soft, pairs or surrender. --count takes {counts}.")
        except OptionError as error:
            lists = f" Indices are {', '.join(LIST_NAMES)} or a file." * indices
            raise click.UsageError(f"{word!r:.60}: {error}{lists}") from None
    return kinds, plan
