"""Where a server is: `host`, `host:port` or `[::1]:port`, perhaps after `tls://` or `tcp://`."""

import ipaddress
import re
import unicodedata
from typing import NamedTuple

DEFAULT_PORT = 2121

_LONGEST = 270  # the longest name in DNS, with a scheme and a port
_ADDRESS = re.compile(
    r"""(?:(?P<scheme>tls|tcp)://)?
    (?: \[(?P<bracketed>[0-9a-f:.]+(?:%[\w.-]+)?)\] | (?P<name>[\w-]{1,63}(?:\.[\w-]{1,63})*\.?) )
    (?::(?P<port>[0-9]{1,5}))? /?
    | (?:(?P<bare_scheme>tls|tcp)://)? (?P<bare>[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*)""",
    re.VERBOSE | re.IGNORECASE,
)
_INVITED = re.compile(r"(?:play\+)?([a-z]{1,20}(?:[- ][a-z]{1,20}){1,9})@(.+)", re.IGNORECASE)
_APART = re.compile(
    r"(?P<host>\S+?)(?:(?<!:):|,)?\s+(?:port\s+|:\s*)?(?P<port>[0-9]{1,5})", re.IGNORECASE
)


class Address(NamedTuple):
    host: str
    port: int = DEFAULT_PORT
    tls: bool = False  # its certificate must be signed by an authority
    plain: bool = False  # it need not be encrypted, wherever it is
    passphrase: str = ""  # from an invitation's `words-like-these@host`. `str` leaves it out.

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host) or self.host in ("0.0.0.0", "::")  # which lead there too

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'tls://' if self.tls else 'tcp://' if self.plain else ''}{host}:{self.port}"


def is_loopback(host: str) -> bool:
    """Any other name counts as another machine's, since whoever answers for it may lie."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def parse_address(text: str, usual_port: int = DEFAULT_PORT) -> Address:
    """Also takes the port as a word of its own, after the host. Raises `ValueError`."""
    plain = unicodedata.normalize("NFKC", text).strip().strip("\"'“”„‘’«»<>`\u200b")
    if re.fullmatch(r"[1-9][0-9]{1,4}", plain):  # the system would take 2121 for 0.0.8.73
        raise ValueError(f"{plain} is only a port. Put the host first, as in localhost:{plain}.")
    passphrase = ""
    if invited := _INVITED.fullmatch(plain):
        passphrase, plain = invited.groups()
    apart = _APART.fullmatch(plain)
    match = _ADDRESS.fullmatch(apart["host"] if apart else plain)
    ports = {int(found["port"]) for found in (match, apart) if found and found["port"]}
    port = max(ports, default=usual_port)
    if not match or len(plain) > _LONGEST or len(ports) > 1 or not 0 < port < 65536:
        raise ValueError(
            f"{text!r:.80} is not an address. Write host, host:port or [::1]:port, with a port "
            "from 1 to 65535."
        )
    host = match["bracketed"] or (match["name"] or match["bare"]).lower()
    scheme = (match["scheme"] or match["bare_scheme"] or "").lower()
    return Address(host, port, tls=scheme == "tls", plain=scheme == "tcp", passphrase=passphrase)
