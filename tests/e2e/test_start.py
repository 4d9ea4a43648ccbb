import subprocess
import sys

import pytest

from tests.e2e.process import logged


@pytest.mark.parametrize(
    ("command", "module"),
    [
        ("console", "holecard_client"),
        ("console", "holecard_client.commands.verify"),
        ("server", "holecard_server"),
        ("loadtest", "holecard_loadtest"),
    ],
)
def test_ctrl_c_during_an_import_is_quiet(command, module):
    script = f"""
import sys, holecard_start
class Interrupter:
    def find_spec(name, *_):
        if name == {module!r}:
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupter)
holecard_start.{command}()"""
    done = subprocess.run([sys.executable, "-c", script, "verify"], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")


def test_a_sighup_before_the_first_import_is_taken_as_a_reload():
    script = """
import os, signal, sys, holecard_start
class HangUp:
    def find_spec(name, *_):
        if name == "holecard_common":
            os.kill(os.getpid(), signal.SIGHUP)
sys.meta_path.insert(0, HangUp)
holecard_start.server()"""
    command = [sys.executable, "-c", script, "run", "--port", "0", "--store", "memory"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert logged(server, "settings_reloaded")["changed"] == []
        finally:
            server.terminate()
    assert server.returncode == 0
