"""The client library, as the door uses it on a visitor's behalf."""

import asyncio
import functools
import ssl
import time
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from holecard_client.client import Client
from holecard_client.errors import Disconnected, HolecardError, Refused, Untrusted
from holecard_client.link import Link, dial
from holecard_client.session import Session, Status
from holecard_client.ssh.channel import report
from holecard_client.ssh.context import Context
from holecard_client.trust import Trust
from holecard_common.address import Address
from holecard_common.ssh import Fault, Voucher
from holecard_protocol.requests import Hello, Request

OWN_SERVER = Address("door", 0)  # reached over the private channel, not by this name


class VisitorClient(Client):
    """Each `hello` carries a voucher for the visitor's address and key."""

    def __init__(
        self,
        context: Context,
        visitor: Voucher,
        welcomed: Callable[[Client], None],
        *arguments: Any,
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self._secret = context.setup.secret
        self._visitor = visitor
        self._welcomed = welcomed
        self._session = _VisitorSession(
            context, visitor.address, self._hello, self._received, options["reconnect_s"]
        )

    async def connect(self) -> None:
        await super().connect()
        self._welcomed(self)

    def _hello(self) -> Hello:
        voucher = replace(self._visitor, issued_at=time.time())
        return replace(super()._hello(), voucher=voucher.sign(self._secret))


class _PoliteLink(Link, asyncio.BufferedProtocol):
    """It reads a little in each turn of the loop: a burst of chat reaches a whole room at once."""

    _buffer = memoryview(bytearray(2048))  # shared, and emptied after each read

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self.data_received(bytes(self._buffer[:nbytes]))


class _VisitorSession(Session):
    """Its errors reach the visitor's screen, so none of them may name a server's address."""

    def __init__(
        self,
        context: Context,
        visitor_address: str,
        hello: Callable[[], Hello],
        deliver: Callable[[Any], None],
        reconnect_s: float,
    ) -> None:
        super().__init__(OWN_SERVER, hello, deliver, ca=None, reconnect_s=reconnect_s)
        self._context = context
        self._visitor_address = visitor_address

    async def open(self) -> None:
        try:
            await super().open()
        except HolecardError as error:
            raise _without_details(error) from None

    async def _dial(self, address: Address) -> Link:
        setup = self._context.setup
        connect = functools.partial(
            asyncio.get_running_loop().create_connection, lambda: _PoliteLink(self._received)
        )
        try:
            if address == OWN_SERVER or str(address) == setup.node:
                _, link = await connect(
                    sock=await self._context.channel.connect(self._visitor_address)
                )
            elif address.tls:
                _, link = await connect(*address[:2], ssl=_trust_for_nodes(setup.certificate))
            else:
                trust = Trust(address, None, setup.fingerprint, remembers=False)
                link = await dial(address, trust, self._received, new_link=_PoliteLink)
        except (ssl.SSLError, Untrusted) as error:
            report(Fault(f"No TLS link to the node {address}: {error}"))
            raise Disconnected(str(error)) from None
        except OSError as error:
            raise Disconnected(str(error)) from None
        assert isinstance(link, Link)
        return link

    def _report(self, status: Status) -> None:
        super()._report(replace(status, error=status.error and _without_details(status.error)))

    def _fail(self, why: HolecardError, kind: type[Request] = Request) -> None:
        super()._fail(_without_details(why), kind)


def _without_details(error: HolecardError) -> HolecardError:
    if isinstance(error, Refused):  # the server's own sentence, written for players
        return error
    return Disconnected("The connection to the game was lost.")


@functools.cache
def _trust_for_nodes(own_certificate: str) -> ssl.SSLContext:
    """The public authorities, and every certificate in this node's own chain."""
    context = ssl.create_default_context()
    if own_certificate:
        context.load_verify_locations(own_certificate)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context
