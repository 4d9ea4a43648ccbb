"""The certificate that a server shows: the operator's, or else one that it makes for itself."""

import os
import re
import ssl
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from holecard_common.tls import fingerprint_of
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError

_FIRST = re.compile(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)


class Certificate:
    """Loading raises `StartupError`. The ports hold `context`, so it is changed in place."""

    def __init__(self) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.minimum_version = ssl.TLSVersion.TLSv1_2
        self.fingerprint = ""

    def load_files(self, settings: Settings) -> None:
        files = " and ".join(filter(None, (settings.tls_cert, settings.tls_key)))
        try:
            # A failure can leave a context half changed, so a spare one goes first.
            for context in (Certificate().context, self.context):
                context.load_cert_chain(settings.tls_cert, settings.tls_key or None, lambda: "")
            self.fingerprint = fingerprint_in(Path(settings.tls_cert).read_bytes())
        except ssl.SSLError:
            raise StartupError(
                f"TLS needs a PEM certificate and its own key, with no passphrase: check {files}."
            ) from None
        except OSError as error:
            raise StartupError(f"Cannot read {files}: {error.strerror}.") from None

    def load_own(self, pem: bytes) -> None:
        try:
            with _as_file(pem) as path:
                self.context.load_cert_chain(path)
        except OSError as error:
            raise StartupError(f"Cannot load the server's own certificate: {error}.") from None
        self.fingerprint = fingerprint_in(pem)


def fingerprint_in(pem: bytes) -> str:
    """Of the first certificate, which is the one that is shown. "" if there is none."""
    found = _FIRST.search(pem)
    return fingerprint_of(ssl.PEM_cert_to_DER_cert(found[0].decode("latin-1"))) if found else ""


@contextmanager
def _as_file(data: bytes) -> Iterator[str]:
    """`ssl` reads keys only from files. Linux has files in memory, for a read-only container."""
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        with open(os.memfd_create("certificate"), "wb", buffering=0) as file:
            file.write(data)
            yield f"/proc/self/fd/{file.fileno()}"
    else:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "own.pem").write_bytes(data)
            yield os.path.join(folder, "own.pem")
