"""The operator's commands. Only the key grants them: being on loopback does not."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from holecard_protocol.errors import Refusal
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.replies import Report
from holecard_protocol.requests import Admin
from holecard_protocol.text import clean, read_code
from holecard_protocol.tournament import tournament_of
from holecard_protocol.wire import encode
from holecard_server.actor.context import Context
from holecard_server.club.desk import Club
from holecard_server.lobby.messages import Order
from holecard_server.lobby.peers import Peers
from holecard_server.names.register import Names, matches
from holecard_server.net.bans import Bans
from holecard_server.net.connection import Connection, Sent
from holecard_server.operator.hands import Hands
from holecard_server.operator.lists import Lists
from holecard_server.operator.moderation import Moderation
from holecard_server.operator.pulse import Pulse
from holecard_server.operator.status import Status
from holecard_server.storage import visitors
from holecard_server.storage.interface import StoreError
from holecard_server.table.house_stacks import RESET
from holecard_server.telemetry.logs import log

_LISTS = (
    "status",
    "tables",
    "tournaments",
    "players",
    "bans",
    "mutes",
    "top",
    "season",
    "chat",
    "recent",
)
_LOGGED_CHARS = 300


class Operator:
    """A command runs as a task, and reaches the lobby by messages as anyone else does."""

    def __init__(
        self,
        key: str | None,
        context: Context,
        bans: Bans,
        names: Names,
        peers: Peers,
        status: Status,
        club: Club,
    ) -> None:
        self._key = key
        self._club = club
        self._limits = context.limits
        self._journal = context.journal
        self._store = context.journal.store
        self._names = names
        self._peers = peers
        self._status = status
        self.pulse = Pulse(status, peers, context.meters)
        self._lists = Lists(context, status, bans, peers)
        self._hands = Hands(context)
        self._moderation = Moderation(context, bans, peers, status)

    async def serve(self, sent: Sent) -> Report:
        assert isinstance(sent.request, Admin)
        self._check_key(sent.connection, sent.request)
        return await self._obey(sent.request, sent.connection.host)

    def _check_key(self, connection: Connection, request: Admin) -> None:
        connection.origin.check_guess("key")
        if not self._key or not matches(request.key, self._key):
            connection.origin.guessed_wrong("key")
            log.warning("admin_key_refused", command=request.command, by=connection.host)
            raise Refusal("bad_key", "That is not this server's operator key.")
        connection.heard()

    async def _obey(self, request: Admin, host: str) -> Report:
        outcome = "failed"
        try:
            if self._journal.available.is_set():
                with suppress(StoreError):  # what we last knew will do
                    await self._peers.catch_up()
            if request.command in ("hands", "chat"):
                name = await self._moderation.unquote(request.argument)
                request = replace(request, argument=name)
            if request.command == "hands":
                report = await self._hands.page(request)
            elif request.command == "top":
                report = Report("", [await self.pulse.for_top()], 1, id=request.id)
            elif request.command in _LISTS:
                report = await self._page(request)
            elif request.command == "schedule":
                report = await self._club.schedule_one(request)
            else:
                report = Report(await self._do(request), id=request.id)
            outcome = "done"
            return report
        except Refusal as refusal:
            outcome = refusal.code
            raise
        finally:
            later_page = any(request.start) if request.command == "hands" else request.offset
            if not (later_page and request.command in (*_LISTS, "hands")):  # they are one command
                _log(request, host, outcome)

    async def issue_token(self, name: str) -> str:
        account, token = await self._names.reissue(name)
        await self._peers.order(Order("displace", account.id))
        return token

    async def mute(self, name: str, muted: bool) -> str:
        return await self._do(Admin("", "mute" if muted else "unmute", name))

    async def _page(self, request: Admin) -> Report:
        """With as many rows as fit a line. `admin` asks for the next from where this one ends."""
        lists = self._club.season_rows if request.command == "season" else self._lists.page
        rows, total = await lists(request)
        report = Report("", rows, total, id=request.id)
        while len(rows) > 1 and len(encode(report)) > SERVER_LINE_BYTES:
            del rows[len(rows) // 2 :]
        return report

    async def _do(self, request: Admin) -> str:
        if request.command not in ("announce", "backup"):
            request = replace(request, argument=await self._moderation.unquote(request.argument))
        argument = clean(request.argument)
        if not argument:
            raise Refusal("bad_message", f"`{request.command}` needs an argument.")
        match request.command:
            case "announce":
                await self._peers.order(Order("announce", argument))
                return "Announced."
            case "close":
                return await self._close(read_code(argument), request.reset)
            case "token":
                return await self.issue_token(argument)
            case "backup":
                return await self._backup(Path(request.argument))
            case "kick":
                return await self._moderation.kick(request)
            case "mute":
                return await self._moderation.mute(request)
            case "unban" | "unmute":
                return await self._moderation.lift(request)
            case _:
                return await self._moderation.ban(request)

    async def _close(self, code: str, reset: bool) -> str:
        if not await self._store.find_table(code):
            raise Refusal("no_such_table", "There is no table or tournament with that code.")
        if whole := tournament_of(code):
            raise Refusal(
                "not_now", f"That is a tournament's table. To cancel it all, close {whole}."
            )
        census = await self._status.census(0, 0)
        await self._peers.order(Order("close", code, RESET if reset else ""))

        async def is_closing() -> bool:
            now = await self._status.census()
            codes = [entry.listing.code for entry in now.entries if not entry.closing]
            return code not in codes + [entry.listing.code for entry in now.tournament_entries]

        await self._status.until_saved(is_closing, self._peers)
        if any(entry.listing.code == code for entry in census.tournament_entries):
            return "The tournament is cancelled."
        return "The table closes once its round is settled."

    async def _backup(self, path: Path) -> str:
        try:
            await self._store.backup(path, visitors.pack(self._limits, self._store))
        except StoreError as error:
            raise Refusal("not_now", f"The server cannot write {path}: {error}.") from None
        return f"The store is backed up to {path}."


def _log(request: Admin, host: str, outcome: str) -> None:
    """Only what was asked. The answer may be a token."""
    given = {
        "target": clean(request.argument)[:_LOGGED_CHARS],
        "table": clean(request.table)[:_LOGGED_CHARS],
        "address": request.address,
        "for_s": request.for_s,
        "reason": clean(request.reason)[:_LOGGED_CHARS],
    }
    given = {field: value for field, value in given.items() if value}
    log.info("admin", command=request.command, **given, by=host, outcome=outcome)
