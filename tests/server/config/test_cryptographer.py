import subprocess
import sys

import pytest

from holecard_server.config.cryptographer import _apart, _ssh_key
from holecard_server.config.keys import kept_in_data_folder
from holecard_server.errors import StartupError

FIRST_START = """
import asyncio, sys
from holecard_server.config.cryptographer import is_ssh_key, make_ssh_key
from holecard_server.config.settings import Settings
from holecard_server.server import Server

async def start():
    async with Server(Settings(port=0, store="memory")) as server:
        print(bool(server.fingerprint), is_ssh_key(make_ssh_key()), "cryptography" in sys.modules)

asyncio.run(start())
"""


def test_a_server_that_makes_its_keys_does_not_import_the_library():
    ran = subprocess.run([sys.executable, "-c", FIRST_START], capture_output=True, text=True)
    assert "True True False" in ran.stdout.splitlines(), ran.stderr


def test_a_failure_of_the_process_is_one_sentence(home, monkeypatch):
    (home / "cryptography.py").write_text("raise ImportError('it is half installed')")
    monkeypatch.syspath_prepend(home)
    with pytest.raises(StartupError, match=r"^The process.*it is half installed\.$"):
        _apart(_ssh_key)


def test_a_key_that_is_kept_is_not_made_again():
    assert kept_in_data_folder("key", lambda: b"first") == b"first"
    assert kept_in_data_folder("key", lambda: pytest.fail("it was made again")) == b"first"
