"""Why a server cannot start."""

import errno
import os


class StartupError(Exception):
    """Its text is one sentence for the operator."""


def cannot_listen(host: str, port: int, error: OSError | UnicodeError) -> StartupError:
    number = getattr(error, "errno", None)
    if number == errno.EADDRINUSE:
        return StartupError(f"Port {port} is already in use on {host}: choose another port.")
    reason = "this machine has no such address"
    if number and number > 0 and number != errno.EADDRNOTAVAIL:
        reason = os.strerror(number).lower()
    return StartupError(f"Cannot listen on {host} port {port}: {reason}.")
