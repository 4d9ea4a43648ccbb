"""One visitor's ssh connection: its options, its one session, and its limits on time."""

import asyncio
import time

import asyncssh

from holecard_client.ssh.channel import report, report_fault
from holecard_client.ssh.context import Context
from holecard_client.ssh.net.auth import Authenticator, ServerConnection
from holecard_client.ssh.net.session import Session
from holecard_client.ssh.terminal import LANGUAGE_VARIABLES, RemoteTerminal
from holecard_client.ssh.visitor import Visitor
from holecard_common.ssh import LimitMet
from holecard_protocol.errors import Refusal, over_limit

_WINDOW_BYTES = 65536
_PACKET_BYTES = 8192
_DEFERRED_PACKETS = 500
_MISSED_KEEPALIVES = 3
_LINGER_S = 3.0  # for the last screen to leave


class Connection(Authenticator):
    def __init__(self, context: Context, host_key: asyncssh.SSHKey, address: str) -> None:
        super().__init__(context.channel)
        self.limits = context.limits
        self.session: Session | None = None
        self._context = context
        self._address = address
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(self.limits.ssh_sign_in_s, self._too_slow)
        self._ended = False
        options = asyncssh.SSHServerConnectionOptions(
            server_factory=lambda: self,
            server_version="Holecard",
            server_host_keys=[host_key],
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
            max_auth_tries=None,  # it counts only failures, and `ServerConnection` counts all
            login_timeout=0,  # `_too_slow` covers the console's questions too
            keepalive_interval=self.limits.silence_s,
            keepalive_count_max=_MISSED_KEEPALIVES,
        )
        self.ssh = ServerConnection(self, options, self.limits)

    def refuse(self, refusal: Refusal) -> None:
        if refusal.limit:
            report(LimitMet(refusal.limit))
        if self.session and self.session.visitor:
            self.session.visitor.stop(refusal.message)
        else:
            self.ssh.disconnect(asyncssh.DISC_BY_APPLICATION, refusal.message)

    def check_backlog(self, unsent_bytes: int = 0) -> None:
        """Drop a visitor who has stopped reading."""
        # asyncssh also holds packets back, without limit, while a client changes its keys.
        held_back = len(self.ssh._deferred_packets) > _DEFERRED_PACKETS
        if (held_back or unsent_bytes > self.limits.backlog_bytes) and not self._ended:
            self._ended = True
            report(LimitMet("backlog_bytes"))
            self.ssh.abort()

    # What asyncssh asks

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
        name = self.ssh.get_extra_info("username")
        return Visitor(self._context, terminal, self._address, name, self.key, self._check_idle)

    def session_ended(self) -> None:
        self._timer.cancel()
        if not self._ended:
            self._timer = self._loop.call_later(_LINGER_S, self.ssh.abort)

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
