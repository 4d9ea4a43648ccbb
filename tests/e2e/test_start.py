import subprocess
import sys

import pytest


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
