"""Certificates' fingerprints, by which a server that no authority vouches for is known."""

import base64
import functools
import hashlib
import re
import ssl

from holecard_common.typed.options import unquoted


def fingerprint_of(certificate: bytes) -> str:
    """Of a certificate in DER, written as ssh writes a key's."""
    return _written(hashlib.sha256(certificate).digest())


def read_fingerprint(text: str) -> str:
    """Also takes it without `SHA256:`, or in hex as openssl prints it. Raises `ValueError`."""
    word = re.sub(r"(?i)^sha-?256( ?fingerprint)?[:= ]*", "", unquoted(text)).rstrip(".=")
    if re.fullmatch(r"(?i)([0-9a-f]{2}[: ]?){32}", word):
        return _written(bytes.fromhex(word.replace(":", "")))
    if re.fullmatch(r"[A-Za-z0-9+/]{43}", word):
        return f"SHA256:{word}"
    raise ValueError(f"{text!r:.80} is not a fingerprint, which is SHA256: and 43 characters.")


@functools.cache
def unverified() -> ssl.SSLContext:
    """It takes any certificate, so check the fingerprint before you send a secret."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _written(digest: bytes) -> str:
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"
