"""haproxy in front of servers on loopback."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest

from tests.e2e.process import free_port

PROGRAM = shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")
_DEFAULTS = """
global
    maxconn 100
    nbthread 1
defaults
    mode tcp
    timeout connect 30s
    timeout client 60s
    timeout server 60s
"""


@contextmanager
def haproxy(folder, *routes):
    """A route is what to bind (a port, or haproxy's words), a server's port, and its options."""
    if not PROGRAM:
        missing = pytest.fail if os.environ.get("REQUIRE_HAPROXY") else pytest.skip
        missing("haproxy is not installed")
    config = _DEFAULTS
    for number, (front, port, options) in enumerate(routes):
        bind = f"127.0.0.1:{front}" if str(front)[0].isdigit() else front
        config += f"listen route{number}\n bind {bind}\n server it 127.0.0.1:{port} {options}\n"
    last = free_port()
    config += f"frontend last\n bind 127.0.0.1:{last}\n"
    (folder / "haproxy.cfg").write_text(config)
    command = [PROGRAM, "-db", "-f", "haproxy.cfg"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not _listening(process.pid, last):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            yield
        finally:
            process.kill()


def _listening(pid, port):
    """haproxy binds all its sockets in turn, and the last is one that we add for this."""
    return any(
        each.status == "LISTEN" and each.laddr.port == port
        for each in psutil.Process(pid).net_connections()
    )
