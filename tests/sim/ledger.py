"""The truth: every fact that reached the disk. All that a server sends is held against it."""

import asyncio
import functools

import msgspec

from holecard_protocol import events as e
from holecard_protocol import replies
from holecard_protocol.apply import apply
from holecard_protocol.wire import by_tag, from_server, unpack
from holecard_server.engine.state import SECRETS, State
from holecard_server.storage import codec
from holecard_server.tournament.state import State as TournamentState
from tests.sim.books import Books, cards_in
from tests.sim.tournament_books import TournamentBooks, TournamentTableBooks

_SEAL_BYTES = len(codec.seal(b""))
_EVENTS, _SECRETS = by_tag(e.EVENTS), by_tag(SECRETS)
_frozen = msgspec.msgpack.Encoder().encode


def _ends_the_run(check):
    """A table would catch what is raised in its task, and play on."""

    @functools.wraps(check)
    def checked(*given):
        try:
            check(*given)
        except Exception as objection:
            asyncio.get_running_loop().call_exception_handler({"exception": objection})

    return checked


class TableLedger:
    """One table. Its view is built from public events alone, so it can hold no secret."""

    def __init__(self, view):
        self.view = view
        self.books = TournamentTableBooks(view) if view.tournament else Books(view)
        self.step = 0
        self.events = [None]  # by number
        self._views = [_frozen(view)]

    def add(self, event, cards):
        assert event.seq == len(self.events), f"saved out of turn: {event}"
        self.books.before(event, cards, asyncio.get_running_loop().time())
        apply(self.view, event)
        self.books.after(event)
        self.events.append(event)
        self._views.append(_frozen(self.view))

    def check_view(self, view):
        assert view.seq < len(self._views), f"the view at {view.seq} was shown before it was saved"
        if _frozen(view) != self._views[view.seq]:
            saved = msgspec.msgpack.decode(self._views[view.seq], type=type(view))
            assert view == saved, f"a view differs from the saved one:\n{view}\n{saved}"


class Ledger:
    def __init__(self):
        self.tables = {}  # by id
        self.tournaments = {}  # by id, and by code too
        self.check_cards = True  # off when a test stacks the shoe
        self.seeds = {}  # every seed, to whether it has been revealed
        self._public_lines = set()

    def opened(self, checkpoint):
        if codec.is_tournament(checkpoint):
            state = codec.read(checkpoint, TournamentState, codec.TOURNAMENT)
            self.tournaments[state.id] = self.tournaments[state.code] = TournamentBooks(self.tables)
            return
        state = codec.read(checkpoint, State)
        table = TableLedger(state.view)
        table.books.inherit(state.past_players.values())
        self.tables.setdefault(state.view.id, table)

    @_ends_the_run
    def committed(self, steps):
        for step in steps:
            if step.tournament:
                self._add_tournament_step(step)
                continue
            table = self.tables[step.table_id]
            if step.number <= table.step:
                continue  # a retry
            table.step, table.books.check_cards = step.number, self.check_cards
            for line in step.facts[_SEAL_BYTES:].split(b"\n")[:-1]:
                self._add(table, line)
            if step.checkpoint:
                view = codec.read(step.checkpoint, State).view
                assert view == table.view, "a checkpoint differs from the events before it"

    def _add_tournament_step(self, step):
        books = self.tournaments[step.table_id]
        if step.number > books.step:
            books.step = step.number
            for table in step.tournament.tables:
                self.opened(table.checkpoint)
            for line in step.facts[_SEAL_BYTES:].split(b"\n")[:-1]:
                books.add(line)

    def _add(self, table, line):
        fields = unpack(line)
        if fields["type"] in _SECRETS:
            if "seed" in fields:
                self.seeds[fields["seed"]] = False
            elif fields["type"] == "stack_forgotten":
                table.books.forget(fields["player"])
            return
        event = msgspec.convert(fields, _EVENTS[fields["type"]])
        table.add(event, cards_in(fields))
        if type(event) is e.ShoeRetired:
            self.seeds[event.seed] = True
        else:
            self._check_no_seed(line)
        self._public_lines.add(line)

    @_ends_the_run
    def sent(self, data):
        """Called as the server writes, which is before anyone can have read it."""
        for line in data.split(b"\n")[:-1]:
            if line in self._public_lines:
                continue
            message = from_server(line)
            assert not isinstance(message, e.Event), f"shown before it was saved: {message}"
            assert message is not None, f"a secret, or an unknown message, was sent: {line}"
            self._check_no_seed(line)
            if type(message) is replies.Snapshot:
                self.tables[message.view.id].check_view(message.view)
                shown = cards_in(msgspec.to_builtins(message.view))
                assert cards_in(unpack(line)) == shown, "a snapshot holds a hidden card"
            elif type(message) is replies.Tournament:
                self.tournaments[message.code].check_shown(message)
            elif type(message) not in (replies.Chat, replies.Tables, replies.Welcome):
                assert not cards_in(unpack(line)), f"a card was sent in {message}"

    def _check_no_seed(self, line):
        if len(line) > 64:
            for seed, revealed in self.seeds.items():
                assert revealed or seed.encode() not in line, "a seed was sent while in play"

    def seen(self, client, message):
        """Called as a client hears. Nothing here is ever changed, so nothing can be taken back."""
        if isinstance(message, e.Event):
            events = self.tables[client.view.id].events
            assert message.seq < len(events), f"shown before it was saved: {message}"
            assert message == events[message.seq], f"{message} is not what was saved"
        elif type(message) is not replies.Snapshot:
            return
        self.tables[client.view.id].check_view(client.view)
