import asyncio
from types import SimpleNamespace

import pyte
import pytest
from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.input.vt100_parser import Vt100Parser

from holecard_client.console.displays.stdio import ask
from holecard_client.console.input.draft import Draft
from holecard_client.console.input.keys import read_key
from holecard_client.ssh import keyboard as module
from holecard_client.ssh.terminal import RemoteTerminal
from tests.e2e.terminal import pasted

LIMITS = SimpleNamespace(ssh_paste_chars=100, ssh_keys_per_s=10)


@pytest.fixture
async def keyboard(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr("holecard_common.rates._now", lambda: now[0])
    monkeypatch.setattr(module, "_TURN_S", 0)
    monkeypatch.setattr(module, "ESCAPE_S", 0)
    met = set()
    keyboard = module.Keyboard(LIMITS, met.add)
    keyboard.now = now
    keyboard.met = met
    return keyboard


async def read_all(keyboard):
    keys = []
    keyboard.listen(lambda *key: keys.append(key))
    for _ in range(12):
        await asyncio.sleep(0)
    keyboard.listen(None)
    return keys


@pytest.mark.parametrize("piece", [1, 7, 64, 8192])
async def test_a_long_paste_is_cut_however_it_arrives_and_the_next_key_is_kept(keyboard, piece):
    text = pasted("0123456789" * 2000) + "\x1b[A"
    for start in range(0, len(text), piece):
        keyboard.feed(text[start : start + piece])
    assert await read_all(keyboard) == [("paste", "0123456789" * 10), ("up", "\x1b[A")]
    assert keyboard.met == {"ssh_paste_chars"}


async def test_keys_are_named_as_in_a_local_console(keyboard):
    for sent in sorted({*ANSI_SEQUENCES, "é", "\x1bx", "\x1b[3;4R"} - {"\x1a", "\x1b[200~"}):
        presses = []
        Vt100Parser(presses.append).feed_and_flush(sent)
        keyboard.now[0] += 1
        for char in sent:
            keyboard.feed(char)
        names = [name for name, _ in await read_all(keyboard)]
        assert names == [name for name, _ in filter(None, map(read_key, presses))], repr(sent)


async def test_keys_past_the_rate_are_lost_and_later_ones_are_not(keyboard):
    keyboard.feed("x" * 10_000)
    assert len(await read_all(keyboard)) == 100 and keyboard.met == {"ssh_keys_per_s"}
    keyboard.now[0] += 0.55
    keyboard.feed("y" * 50)
    assert await read_all(keyboard) == [("text", "y")] * 5


async def test_many_small_pastes_are_limited_too(keyboard):
    keyboard.feed(pasted("x") * 10_000)
    assert len(await read_all(keyboard)) == 5


async def test_an_escape_sequence_with_no_end_is_not_kept(keyboard):
    keyboard.feed("\x1b[")
    for _ in range(1000):
        keyboard.feed("1" * 10)
        assert len(keyboard._unfinished) < 40 and len(keyboard._keys) <= 100


async def answer(language, *pieces, draft=None):
    shown = []
    terminal = RemoteTerminal("xterm", {b"LANG": language}, shown.append, LIMITS, print)
    for piece in pieces:
        terminal.receive(piece)
    return await ask("Name?", terminal, draft=draft), b"".join(shown), terminal.mode()


@pytest.mark.parametrize(
    ("language", "encoding", "text", "suits"),
    [
        *((name, "utf-8", "Chloé grüße21", True) for name in (b"", b"en_US", b"en_IN", b"C.utf8")),
        *((name, "utf-8", "Chloé", True) for name in (b"x.punycode", b"x.cp1", b"\xff.\xfe")),
        *((name, "utf-8", "Chloé grüße21", False) for name in (b"C", b"POSIX")),
        (b"de_DE.ISO-8859-15@euro", "iso8859-15", "grüße€", False),
        (b"de_DE.iso88591", "latin-1", "grüße", False),
        (b"ru_RU.KOI8-R", "koi8-r", "Юля", False),
        (b"ru_RU.koi8r", "koi8-r", "Юля", False),
        (b"ja_JP.eucJP", "euc-jp", "花子", False),
    ],
)
async def test_input_is_utf8_unless_the_locale_names_another(language, encoding, text, suits):
    sent = text.encode(encoding)
    typed, shown, mode = await answer(language, *(bytes([byte]) for byte in sent), b"\r")
    assert typed == text and sent in shown and mode.ascii_cards != suits


async def test_a_question_has_the_tables_line_editor():
    draft = Draft()
    typed, shown, _ = await answer(b"", b"tnd\x1b[D\x1b[Da\x01s\x05 \x1bOq\x1bOM", draft=draft)
    screen = pyte.Screen(40, 2)
    pyte.ByteStream(screen).feed(shown)
    assert typed == "stand 1" and screen.display[0].strip() == "Name? stand 1"
    assert (await answer(b"", b"\x1b[A\x7f2\r", draft=draft))[0] == "stand 2"
