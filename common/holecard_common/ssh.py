"""What a server and its ssh door say to each other. None of it is public.

The door is a program that the server starts. It reads a `Setup` from its standard input, and
writes `Report`s to its standard output, each as a line of JSON. It also inherits one end of a
socket pair, the channel. To connect a visitor, it makes another pair, writes the visitor's address
into one end, and passes the other end over the channel. The server answers with one byte, and the
pair is then a player's connection.
"""

import base64
import hmac

import msgspec

VOUCHER_S = 300  # leaves room for the clocks of a cluster's nodes to differ
GOODBYES_S = 5.0  # once its input has ended, the door ends within this, whatever it is doing
READY_S = 2.0  # the door says `Ready` this often, for as long as it would greet a visitor


class DoorLimits(msgspec.Struct, frozen=True):
    """The server's settings of the same names."""

    ssh_connections: int
    connections_per_address: int
    ssh_connects_per_minute: int
    ssh_sign_in_s: float
    ssh_key_tries: int
    ssh_sign_in_tries: int
    ssh_idle_s: float
    ssh_columns: int
    ssh_rows: int
    ssh_resizes_per_s: int
    ssh_bytes_per_s: int
    ssh_keys_per_s: int
    ssh_paste_chars: int
    ssh_record_bytes: int
    ssh_records_bytes: int
    backlog_bytes: int
    silence_s: float
    name_s: float


class Setup(msgspec.Struct, frozen=True):
    listeners: list[int]  # inherited file descriptors, like `channel`
    channel: int
    host_key: bytes
    records: str | None  # the folder for visitors' records, if any are kept
    secret: bytes  # signs vouchers
    node: str  # this server's address in its cluster
    certificate: str  # a path, for links to the nodes whose addresses start with tls://
    fingerprint: str  # of the certificate that all the other nodes show
    limits: DoorLimits


class Ready(msgspec.Struct, frozen=True, tag=True):
    fingerprint: str


class LimitMet(msgspec.Struct, frozen=True, tag=True):
    limit: str


class Fault(msgspec.Struct, frozen=True, tag=True):
    """For the operator's log. Visitors are never shown it."""

    reason: str


Report = Ready | LimitMet | Fault


class Voucher(msgspec.Struct, frozen=True, array_like=True):
    """The door's word for who a visitor is. It goes in `hello`, to any node of the cluster."""

    address: str
    key: bytes  # the SHA-256 of a public key whose signature was checked, or empty for a guest
    issued_at: float

    def sign(self, secret: bytes) -> str:
        body = msgspec.msgpack.encode(self)
        return base64.b64encode(hmac.digest(secret, body, "sha256") + body).decode()


def read_voucher(text: str, secret: bytes, now: float) -> Voucher | None:
    """None unless it was signed with `secret`, and lately."""
    try:
        signed = base64.b64decode(text, validate=True)
    except ValueError:
        return None
    body = signed[32:]
    if not hmac.compare_digest(signed[:32], hmac.digest(secret, body, "sha256")):
        return None
    voucher = msgspec.msgpack.decode(body, type=Voucher)
    return voucher if abs(now - voucher.issued_at) <= VOUCHER_S else None
