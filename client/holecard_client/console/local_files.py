"""What the console keeps between runs. A file that fails costs a warning, never the game."""

import contextlib
import hashlib
import os
import re
import tempfile
import time
import zlib
from pathlib import Path
from typing import Annotated, Any, TextIO, TypeVar

import msgspec

from holecard_client.coach.plan import Plan
from holecard_client.coach.record import Record
from holecard_common.address import Address
from holecard_common.saving import whole_file
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules, make_rules
from holecard_protocol.text import name_key

VERSION = 1
KEPT_SERVERS = 9
# A file of hands is deleted once it is past both of these.
KEPT_HANDS_FILES = 100
KEPT_HANDS_DAYS = 30
_HANDS_NAME = re.compile(r"\d{4}-\d\d-\d\d-\d{6}-\d+\.jsonl")


class _File(msgspec.Struct):
    version: int

    @property
    def is_readable(self) -> bool:
        return self.version <= VERSION


class KnownServer(msgspec.Struct, frozen=True):
    address: str
    name: str
    ca: str | None = None
    passphrase: str = ""  # from an invitation


class Remembered(_File):
    name: str | None = None
    servers: list[KnownServer] = []  # the latest first
    rules: dict[str, Any] | None = None  # of the table that was created last
    solo_mode: str = "free"
    solo_rules: dict[str, Any] | None = None
    learning: bool = False
    quiet: bool = False
    plan: Plan = Plan()
    season: str = ""  # that `holecard host` was last given
    host_name: str | None = None  # your name under `holecard host`; any visit may change `name`

    def known(self, address: Address) -> KnownServer:
        """A server that has not been visited has no name."""
        spellings = [str(address._replace(plain=plain)) for plain in (False, True)]
        known = (server for server in self.servers if server.address in spellings)
        return next(known, KnownServer(str(address), ""))

    def last_rules(self) -> Rules | None:
        return _rules(self.rules)

    def last_solo_rules(self) -> Rules | None:
        return _rules(self.solo_rules)


def _rules(saved: dict[str, Any] | None) -> Rules | None:
    try:
        return None if saved is None else make_rules(saved)
    except OptionError:
        return None


class _Bankroll(_File):
    tenths: Annotated[int, msgspec.Meta(ge=0, lt=2**53)]  # that are not at stake
    hand: bytes | None = None  # the server's checkpoint of a table with a hand in play
    checksum: int | None = None  # the first release wrote none

    @property
    def is_readable(self) -> bool:
        """The checksum covers the version too, so a damaged one does not pass for a newer one."""
        if self.checksum is None:
            return self.version <= VERSION
        return self.checksum == _checksum(self.tenths, self.hand)


def _checksum(tenths: int, hand: bytes | None) -> int:
    return zlib.crc32(msgspec.msgpack.encode((VERSION, tenths, hand)))


class _Token(_File):
    address: str
    name: str
    token: str


_F = TypeVar("_F", bound=_File)


class LocalFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.warnings: list[str] = []
        self._settings = folder / "console.json"
        self._left_alone: set[Path] = set()

    def recall(self) -> Remembered:
        return self._read(self._settings, Remembered) or Remembered(VERSION)

    def remember(self, **changes: Any) -> None:
        # Read again first: another console may have written since.
        before = self.recall()
        if (after := msgspec.structs.replace(before, **changes)) != before:
            self._write(self._settings, after)

    def remember_server(self, server: KnownServer) -> None:
        others = [known for known in self.recall().servers if known.address != server.address]
        self.remember(name=server.name, servers=[server, *others][:KEPT_SERVERS])

    def token(self, address: str, name: str) -> str | None:
        saved = self._read(self._token_file(address, name), _Token)
        return saved.token if saved else None

    def save_token(self, address: str, name: str, token: str) -> bool:
        if self.token(address, name) == token:
            return True
        return self._write(self._token_file(address, name), _Token(VERSION, address, name, token))

    def forget_token(self, address: str, name: str) -> None:
        with contextlib.suppress(OSError):
            self._token_file(address, name).unlink()

    def bankroll(self) -> tuple[int, bytes | None] | None:
        """The tenths that are not at stake, and any hand that was left in play."""
        saved = self._read(self.folder / "bankroll.json", _Bankroll)
        return (saved.tenths, saved.hand) if saved else None

    def save_bankroll(self, tenths: int, hand: bytes | None) -> bool:
        saved = _Bankroll(VERSION, tenths, hand, _checksum(tenths, hand))
        return self._write(self.folder / "bankroll.json", saved)

    def record(self) -> Record:
        return Record(self.folder, self._warn)

    def open_hands(self) -> TextIO | None:
        """A new file for this run's hands, so that two consoles never write into each other's."""
        path = self.folder / "hands" / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}.jsonl"
        _prune(path.parent)
        try:
            return _open_private(path)
        except OSError as error:
            self._cannot_save(error)
            return None

    def can_save(self) -> bool:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            self._cannot_save(error)
            return False
        return True

    def _token_file(self, address: str, name: str) -> Path:
        """A file each, so that consoles which save at the same moment lose nothing."""
        key = hashlib.sha256(f"{address}\n{name_key(name)}".encode(errors="replace")).hexdigest()
        return self.folder / "tokens" / f"{key[:32]}.json"

    def _read(self, path: Path, kind: type[_F]) -> _F | None:
        try:
            data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
            with contextlib.suppress(msgspec.ValidationError):
                if (saved := msgspec.json.decode(data, type=kind)).is_readable:
                    return saved
            if msgspec.json.decode(data, type=_File).is_readable:
                raise ValueError
            self._warn(f"{path} is from a newer Holecard, and is left alone.")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            self._warn(f"Cannot read {path}: {error.strerror}.")
        except (msgspec.DecodeError, ValueError, RecursionError):
            aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
            with contextlib.suppress(OSError):
                path.rename(aside)
                self._warn(f"{path.name} was damaged, and is kept as {aside}.")
                return None
            self._warn(f"{path} is damaged, and is left alone.")
        self._left_alone.add(path)
        return None

    def _write(self, path: Path, content: _File) -> bool:
        if path in self._left_alone:
            return False
        # Settings are written on the way to the first hand, and by the ssh door's one loop.
        flush = not isinstance(content, Remembered)
        try:
            with whole_file(path, replace=True, flush=flush) as draft:
                draft.write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")
        except (OSError, UnicodeError) as error:
            self._cannot_save(error)
            return False
        return True

    def _cannot_save(self, error: Exception) -> None:
        self._warn(f"Nothing is saved in {self.folder}: {getattr(error, 'strerror', error)}.")

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _prune(hands: Path) -> None:
    """Only files with the names that `open_hands` gives, so a renamed one is kept."""
    oldest = time.time() - KEPT_HANDS_DAYS * 24 * 3600
    with contextlib.suppress(OSError):
        ours = sorted(path for path in hands.iterdir() if _HANDS_NAME.fullmatch(path.name))
        for path in ours[:-KEPT_HANDS_FILES]:
            if path.stat().st_mtime < oldest:
                path.unlink()


def _open_private(path: Path) -> TextIO:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600))
