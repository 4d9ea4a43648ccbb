"""`holecard-server` as a real process."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "holecard_server"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def run(*args, **options):
    return subprocess.run(
        [*COMMAND, *map(str, args)], capture_output=True, text=True, timeout=60, **options
    )


def logged(server, event):
    """Read the server's log up to its next line about `event`."""
    for line in server.stderr:
        assert line.startswith("{"), line + server.stderr.read()
        if (entry := json.loads(line))["event"] == event:
            return entry
    raise AssertionError(f"the server ended without logging {event}")


@contextmanager
def server_process(*args, port=0, **options):
    command = [*COMMAND, "run", "--port", str(port), *map(str, args)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            server.port = logged(server, "listening")["port"]
            server.address = f"127.0.0.1:{server.port}"
            yield server
        finally:
            server.kill()
