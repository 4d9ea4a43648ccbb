import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from holecard_common.processes import usable_cores
from holecard_server.config import cryptographer

pytest_plugins = ["tests.server.storage.fixtures"]

# Idle threads spin, here and in each process that a test starts, on cores that other tests need.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since some tests mostly wait for leases and other processes."""
    return usable_cores() + 2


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


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Keeps every test, and every process it starts, out of the user's own folders."""
    # Not a numbered folder, which takes a look at all the others.
    folder = Path(tempfile.mkdtemp(dir=homes))
    for name in list(os.environ):
        if name.startswith(("HOLECARD_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture(autouse=True, scope="session")
def keys_are_made_in_process():
    """A process for each of a thousand servers would take minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cryptographer, "_apart", lambda job, given=b"": job(given))
        yield
