"""A private PostgreSQL, from the installed binaries, on a free loopback port."""

import contextlib
import glob
import itertools
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

PASSWORD = "s3cret-of-the-url"
MISSING = "PostgreSQL is not installed (Debian and Ubuntu: apt install postgresql)"
_PLACES = ("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin")


def binaries():
    folders = [folder for place in _PLACES for folder in sorted(glob.glob(place), reverse=True)]
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ.get("PATH", ""), *folders]))
    return Path(initdb).resolve().parent if initdb else None


def free_port():
    """Below those that the system hands out, so that it is still free after a restart."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port := random.SystemRandom().randrange(10000, 32768)))
            return port


class Postgres:
    def __init__(self, *, fsync=False):
        self._bin, self._fsync, self.port = binaries(), fsync, free_port()
        self._names, self._owner, self._process = itertools.count(), {}, None
        if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root
            import pwd

            nobody = pwd.getpwnam("nobody")
            self._owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            # Not pytest's folder, which another user cannot enter.
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory("-holecard-pg")))
            (self._folder / "password").write_text(PASSWORD)
            if self._owner:
                for path in (self._folder, self._folder / "password"):
                    os.chown(path, self._owner["user"], self._owner["group"])
            subprocess.run(
                [
                    *(self._bin / "initdb", "--pgdata=data", "--username=holecard", "--no-sync"),
                    *("--pwfile=password", "--auth=password", "--encoding=UTF8", "--locale=C"),
                ],
                check=True,
                capture_output=True,
                cwd=self._folder,
                **self._owner,
            )
            stack.callback(self.stop)
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def url(self, database="postgres"):
        return f"postgresql://holecard:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        """Returns its URL."""
        name = f"game{next(self._names)}"
        self._client("createdb", *options.split(), name, check=True)
        return self.url(name)

    def run(self, sql):
        self._client("psql", "--no-psqlrc", "--dbname=postgres", "--command", sql, check=True)

    def restore(self, dump):
        flags = ("--no-psqlrc", "--dbname=postgres", "--set=ON_ERROR_STOP=1", "--file", dump)
        self._client("psql", *flags, check=True)

    def start(self):
        settings = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "fsync": self._fsync,
        }
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [
                    self._bin / "postgres",
                    "-D",
                    "data",
                    *(f"--{k}={v}" for k, v in settings.items()),
                ],
                stdout=log,
                stderr=log,
                cwd=self._folder,
                **self._owner,
            )
        while self._client("pg_isready", "--dbname=postgres").returncode:
            assert self._process.poll() is None, self.log()
            time.sleep(0.05)

    def stop(self):
        """As a crash does: the next start recovers from the write-ahead log."""
        if self._process and self._process.poll() is None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def log(self):
        return (self._folder / "log").read_text(errors="replace")

    def cpu_s(self):
        """Of all its processes, those that have ended included."""
        main = psutil.Process(self._process.pid)
        total_s = sum(main.cpu_times()[:4])
        for child in main.children():
            with contextlib.suppress(psutil.Error):
                total_s += sum(child.cpu_times()[:2])
        return total_s

    def _client(self, program, *arguments, check=False):
        return subprocess.run(
            [self._bin / program, "-h127.0.0.1", f"-p{self.port}", "-Uholecard", *arguments],
            check=check,
            capture_output=True,
            env={**os.environ, "PGPASSWORD": PASSWORD},
        )
