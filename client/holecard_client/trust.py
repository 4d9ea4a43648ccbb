"""Whether a link is encrypted, and which certificate it may show. Nothing is sent until it has.

A link is plain only to loopback, or if the address says `tcp://`. A certificate must be signed by
an authority, or else be the one that its address showed first, as with ssh.
"""

import functools
import hashlib
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

import msgspec

from holecard_client.errors import Untrusted
from holecard_common.address import Address
from holecard_common.paths import data_folder
from holecard_common.saving import whole_file
from holecard_common.tls import fingerprint_of, unverified

_SIGNED = "signed by an authority"  # in place of a fingerprint, since those are renewed


class _Opened(Protocol):
    @property
    def transport(self) -> Any: ...


_L = TypeVar("_L", bound=_Opened)
_Open = Callable[[ssl.SSLContext | None], Awaitable[_L]]


class _Known(msgspec.Struct):
    version: Literal[1]
    address: str
    certificate: str


class Trust:
    """For one session. The nodes that it is sent on to are held to what `first` showed."""

    def __init__(
        self,
        first: Address,
        ca: str | None,
        fingerprint: str | None = None,
        *,
        remembers: bool = True,
    ) -> None:
        self.encrypts = first.tls or bool(fingerprint)  # every link, even to loopback
        self.first_seen = ""  # the fingerprint, if it was taken on trust
        self._first = first
        self._ca = ca
        self._remembers = remembers
        self._given = fingerprint
        self._accepted = ""  # of `first`

    async def connect(self, address: Address, open_link: _Open[_L]) -> _L:
        """Raises `Untrusted`, and whatever `open_link` does."""
        may_be_plain = not (self.encrypts or address.tls)
        if may_be_plain and address.is_loopback:
            return await open_link(None)
        known = self._accepted or (_recall(address) if self._remembers else "")
        if may_be_plain and self._first.plain and not known:
            return await open_link(None)
        try:
            link, shown = await self._verify(address, known, open_link)
        except ssl.SSLError:
            if not (may_be_plain and self._first.plain):
                raise
            raise Untrusted(
                f"{address} used to have a certificate, and now offers no TLS, so nothing was "
                f"sent. If its operator has gone back to Holecard 1, delete {_file(address)}."
            ) from None
        if self._remembers and (address == self._first or not self._accepted):
            # A signed certificate on loopback is not remembered, since another server may soon have
            # that port.
            if shown != known and not (shown == _SIGNED and address.is_loopback):
                _remember(address, shown)
            if not (known or self._given or shown == _SIGNED):
                self.first_seen = shown
        if address == self._first:
            self._accepted = shown
            self._given = None
            self.encrypts = True
        return link

    async def _verify(self, address: Address, known: str, open_link: _Open[_L]) -> tuple[_L, str]:
        strict = known == _SIGNED or (not self._accepted and bool(address.tls or self._ca))
        shown = ""
        if wanted := self._given or ("" if strict else known):
            link = await open_link(unverified())
            shown = _shown_on(link)
            if shown == wanted and not strict:
                return link, shown
            link.transport.abort()
            if shown != wanted and self._given:
                raise Untrusted(
                    f"The certificate of {address} is not the one that --fingerprint names, so "
                    "nothing was sent. Ask its operator for the fingerprint again."
                )
        try:
            return await open_link(_trusting(self._ca)), _SIGNED
        except ssl.SSLCertVerificationError as error:
            if strict:
                raise self._not_signed(address, known, error) from None
        if wanted:
            raise _changed(address, shown)
        link = await open_link(unverified())
        return link, _shown_on(link)

    def _not_signed(
        self, address: Address, known: str, error: ssl.SSLCertVerificationError
    ) -> Untrusted:
        remedy = _remedy(error.verify_code, self._ca)
        if known == _SIGNED and not (self._first.tls or self._ca):
            remedy += (
                " It used to have one that an authority had signed. If its operator has given "
                f"that up, delete {_file(self._first if self._accepted else address)}."
            )
        why = error.verify_message.rstrip(".")
        return Untrusted(f"The certificate of {address} is not trusted: {why}. {remedy}")


def _shown_on(link: _Opened) -> str:
    tls = link.transport.get_extra_info("ssl_object")
    return fingerprint_of(tls.getpeercert(binary_form=True) if tls else b"")


def _changed(address: Address, shown: str) -> Untrusted:
    return Untrusted(
        f"The certificate of {address} has changed, so nothing was sent. Either the server was set "
        "up afresh, or someone is posing as it. Ask its operator for the fingerprint, and if it is "
        f"this one, connect with --fingerprint {shown}"
    )


def _remedy(verify_code: int, ca: str | None) -> str:
    """What to do about one of OpenSSL's X509_V_ERR numbers."""
    if verify_code == 92:
        return (
            "From Python 3.13, a CA must say what its key is for. Ask the operator to make it "
            "again, with keyUsage=critical,keyCertSign."
        )
    if 78 <= verify_code <= 94:  # the other checks of VERIFY_X509_STRICT
        return "From Python 3.13, it must follow RFC 5280 strictly. Ask the operator for a new one."
    if verify_code in (9, 10):
        return "Check this machine's clock. If that is right, ask the operator to renew it."
    if verify_code in (62, 64):
        return "Connect by the name that it was made for, which the operator can tell you."
    if ca:
        return f"Ask its operator whether {ca} is still the right file for --ca."
    return "If its operator made it, ask for their CA file and give it with --ca."


@functools.lru_cache(maxsize=4)
def _trusting(ca: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        reason = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise Untrusted(f"Cannot use the CA file {ca}: {reason}.") from None


# What each address has shown before. A file each, so that programs never overwrite each other's.


def _file(address: Address) -> Path:
    name = hashlib.sha256(f"{address.host.rstrip('.')} {address.port}".encode()).hexdigest()
    return data_folder() / "certificates" / f"{name[:32]}.json"


def _recall(address: Address) -> str:
    path = _file(address)
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Known).certificate
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, ValueError):
        raise Untrusted(
            f"Cannot read {path}, which says what certificate {address} has. Delete it to trust "
            "the one that the server shows now."
        ) from None


def _remember(address: Address, certificate: str) -> None:
    """If nothing can be saved, nor can a token, and it is still remembered for this session."""
    known = _Known(1, str(Address(address.host, address.port)), certificate)
    with suppress(OSError), whole_file(_file(address), replace=True) as draft:
        draft.write_bytes(msgspec.json.encode(known) + b"\n")
