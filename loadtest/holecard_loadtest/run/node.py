"""`holecard-server`, as the load test starts it: it stops when the load test dies, however."""

import os
import signal
import threading

from holecard_start import server


def _stop_with_parent() -> None:
    os.read(0, 1)  # nothing is ever written, so this returns when the pipe's other end is gone
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    server()
