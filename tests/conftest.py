import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.server.storage.fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Thousands of collected tests would otherwise be scanned again and again."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)


@pytest.fixture(autouse=True, scope="session")
def signals_reach_children():
    """A background job or nohup ignores signals, and so would each process that a test starts.

    A handler that does nothing serves as well, and is not inherited.
    """
    for number in signal.Signals:
        stops = number.name in {"SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGTSTP"}
        if stops and signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test, and every process it starts, out of the user's own folders."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("HOLECARD_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    return folder
