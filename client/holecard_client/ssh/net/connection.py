"""One visitor's ssh connection: its options, its key, its one session, and its limits on time."""

import asyncio
import hashlib
import socket
import time

import asyncssh

from holecard_client.ssh.channel import report, report_fault
from holecard_client.ssh.context import Context
from holecard_client.ssh.net.session import Session
from holecard_client.ssh.terminal import LANGUAGE_VARIABLES, RemoteTerminal
from holecard_client.ssh.visitor import Visitor
from holecard_common.ssh import LimitMet
from holecard_protocol.errors import Refusal, over_limit

VERSION = "Holecard"
_WINDOW_BYTES = 65536
_PACKET_BYTES = 8192
_MISSED_KEEPALIVES = 3
_LINGER_S = 3.0  # for the last screen to leave


class Connection(asyncssh.SSHServer):
    """The first key that a visitor signs with is theirs. With none, they come in as a guest.

    Every kind of forwarding is refused, because `SSHServer` refuses what is not overridden.
    """

    def __init__(self, context: Context, host_key: asyncssh.SSHKey, address: str) -> None:
        self.limits = context.limits
        self.session: Session | None = None
        self._context = context
        self._host_key = host_key
        self._address = address
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(self.limits.ssh_sign_in_s, self._too_slow)
        self._ssh: asyncssh.SSHServerConnection | None = None
        self._refusal: Refusal | None = None  # one that came before `_ssh`
        self._offered: bytes | None = None
        self._key: bytes | None = None  # its signature has been checked
        self._held_bytes = 0
        self._ended = False

    async def serve(self, link: socket.socket) -> None:
        """Speak ssh on `link`. Returns once the visitor has signed in, or has gone."""
        try:
            await asyncssh.run_server(
                link,
                server_factory=lambda: self,
                server_version=VERSION,
                server_host_keys=[self._host_key],
                kex_algs="-diffie-hellman-*,rsa*,gss-*",  # slow enough to stall every visitor
                encryption_algs="aes*-gcm@openssh.com,aes*-ctr",  # asyncssh's ChaCha20 is slow
                compression_algs=None,
                agent_forwarding=False,
                x11_forwarding=False,
                host_based_auth=False,
                gss_host=None,
                x509_trusted_certs=None,
                accept_env=LANGUAGE_VARIABLES,
                line_editor=False,
                encoding=None,
                window=_WINDOW_BYTES,
                max_pktsize=_PACKET_BYTES,
                # The visitor's ssh changes keys when it likes. If we asked and it never answered,
                # asyncssh would hold back its replies without limit.
                rekey_seconds=0,
                rekey_bytes=2**40,
                max_auth_tries=self.limits.ssh_key_tries,
                login_timeout=0,  # `_too_slow` covers the console's questions too
                tcp_keepalive=False,
                keepalive_interval=self.limits.silence_s,
                keepalive_count_max=_MISSED_KEEPALIVES,
            )
        except Exception as error:
            if not self._ssh:  # or else asyncssh has called `connection_lost`
                link.close()
                self.connection_lost(error)

    def refuse(self, refusal: Refusal) -> None:
        """End the connection, and say why."""
        if not self._ssh:
            self._refusal = refusal
            return
        if refusal.limit:
            report(LimitMet(refusal.limit))
        if self.session and self.session.visitor:
            self.session.visitor.stop(refusal.message)
        else:
            self._ssh.disconnect(asyncssh.DISC_BY_APPLICATION, refusal.message)

    def passed_on(self, size: int) -> None:
        """asyncssh has sent this many bytes."""
        self._held_bytes = max(self._held_bytes - size, 0)

    # What asyncssh asks

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._ssh = conn
        if self._refusal:
            self._loop.call_soon(self.refuse, self._refusal)

    def public_key_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """asyncssh calls this for a bare offer, and again just before it checks a signature."""
        self._offered = hashlib.sha256(key.public_data).digest()
        return True

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        """It asks nothing: this is how a guest comes in."""
        self._offered = None  # it was never signed for
        return True

    def auth_completed(self) -> None:
        self._key = self._offered

    def session_requested(self) -> Session | bool:
        if self.session:  # even if it has closed, which `max_sessions` would allow
            return False
        self.session = Session(self)
        return self.session

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = True
        self._timer.cancel()
        if exc and not isinstance(exc, asyncssh.Error | OSError):  # asyncssh would swallow it
            report_fault(exc)

    # What the session asks

    def new_visitor(self, terminal: RemoteTerminal) -> Visitor:
        assert self._ssh
        user = self._ssh.get_extra_info("username")
        return Visitor(self._context, terminal, self._address, user, self._key, self._check_idle)

    def wrote(self, size: int, buffered: int) -> None:
        """Drop a visitor who has stopped reading, or has stopped halfway through changing keys."""
        behind = max(self._held_bytes, buffered - size)
        self._held_bytes += size
        if self._ssh and behind > self.limits.backlog_bytes and not self._ended:
            self._ended = True
            report(LimitMet("backlog_bytes"))
            self._ssh.abort()

    def session_ended(self) -> None:
        self._timer.cancel()
        if self._ssh and not self._ended:
            self._timer = self._loop.call_later(_LINGER_S, self._ssh.abort)

    # The timer, which first waits for the sign-in and then watches for idleness

    def _too_slow(self) -> None:
        self.refuse(over_limit("ssh_sign_in_s", "You took too long to sign in."))

    def _check_idle(self) -> None:
        self._timer.cancel()
        if self._ended or not self.session:
            return
        left_s = self.session.typed_at + self.limits.ssh_idle_s - time.monotonic()
        if left_s > 0:
            self._timer = self._loop.call_later(left_s, self._check_idle)
        else:
            why = "You typed nothing for too long. To come back, type your ssh line again."
            self.refuse(over_limit("ssh_idle_s", why))
