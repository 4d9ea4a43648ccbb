"""Makes and checks private keys in a process of its own, which runs this file.

The libraries for that take 14 MB, which a server would keep for as long as it ran.
"""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable
from datetime import datetime

from holecard_server.errors import StartupError


def make_certificate() -> bytes:
    """With its key, in PEM. Clients know it by its fingerprint, so it never expires."""
    return _apart(_certificate)


def make_ssh_key() -> bytes:
    return _apart(_ssh_key)


def is_ssh_key(key: bytes) -> bool:
    """Whether the door can use it."""
    return bool(_apart(_public_half, key))


def _apart(job: Callable[[bytes], bytes], given: bytes = b"") -> bytes:
    """Raises `StartupError`."""
    command = (sys.executable, "-P", "-m", __name__, job.__name__)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        # In a session of its own, it is spared a SIGHUP that is meant for the server.
        done = subprocess.run(
            command, input=given, env=env, capture_output=True, start_new_session=True
        )
    except OSError as error:
        raise StartupError(f"Cannot run {sys.executable} for a key: {error.strerror}.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise StartupError(f"The process that makes and checks keys failed: {reason}.")
    return done.stdout


def _certificate(_: bytes) -> bytes:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as formats
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Holecard")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(2000, 1, 1),
        not_valid_after=datetime(9999, 12, 31, 23, 59, 59),  # RFC 5280's way to say never
    ).sign(key, hashes.SHA256())
    pem = formats.Encoding.PEM
    private = key.private_bytes(pem, formats.PrivateFormat.PKCS8, formats.NoEncryption())
    return certificate.public_bytes(pem) + private


def _ssh_key(_: bytes) -> bytes:
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.generate()
    return key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())


def _public_half(key: bytes) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # of old ciphers, which the door does not use
        import asyncssh

    try:
        return asyncssh.import_private_key(key).public_data
    except ValueError:
        return b""


if __name__ == "__main__":
    sys.stdout.buffer.write(globals()[sys.argv[1]](sys.stdin.buffer.read()))
