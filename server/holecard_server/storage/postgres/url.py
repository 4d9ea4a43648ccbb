"""A postgresql:// URL, as libpq reads it, made into one URL for each host that asyncpg takes."""

import re
import ssl
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from holecard_protocol.text import clean
from holecard_server.errors import StartupError

HOW_TO_WRITE = (
    "write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # [ ] & in the "
    "password percent-encoded, and only libpq's options after it"
)
_URL = re.compile(
    r"postgres(?:ql)?://(?P<user>[^/?#@\[\]]*@)?"
    r"(?P<hosts>(?:(?:\[[^\]@]*\]|[^:/?#@,]*)(?::\d{1,5})?(?:,|(?=[/?]|$)))+)"
    r"(?P<database>/[^?#@]*)?(?:\?(?P<query>[^#@]*))?"
)

# asyncpg would send the options below to the database, which refuses them.
# These have nothing to do here: every statement has a deadline of its own, the text is always
# UTF-8, and only one host takes writes.
_NEEDLESS = (
    "keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
    "client_encoding", "fallback_application_name", "load_balance_hosts", "sslcompression",
    "sslsni", "gssdelegation", "max_protocol_version",
)  # fmt: skip
# asyncpg cannot make these checks. They are taken only with the values that demand nothing.
_UNCHECKED = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "sslcertmode": ("allow",),
    "min_protocol_version": ("3.0",),
    "requiressl": ("0",),
    "require_auth": (),
    "requirepeer": (),
    "sslcrldir": (),
}


class Url(NamedTuple):
    secrets: list[str]  # one for each host, for asyncpg alone
    shown: str  # with no user, password or options
    cache_statements: bool
    connect_s: float | None  # for each host
    application_name: str

    def __repr__(self) -> str:
        return self.shown


def parse_url(text: str) -> Url:
    """Strict, since a stray character in a password makes the rest of it pass for a host."""
    match = _URL.fullmatch(text)
    try:
        if not match:
            raise ValueError
        query = (match["query"] or "").strip("&")
        options = dict(parse_qsl(query, strict_parsing=True, errors="surrogateescape"))
        hosts = _take_hosts(match["hosts"], options)
    except ValueError:
        raise StartupError(f"The store's URL is not valid: {HOW_TO_WRITE}.") from None
    cache_statements = options.pop("statement_cache_size", "") != "0"
    connect_s = _take_timeout(options)
    application_name = options.pop("application_name", "")
    _adapt(options)
    if len(hosts) > 1:
        options.setdefault("target_session_attrs", "read-write")  # a standby is of no use to us
    database = match["database"] or ""
    rest = f"{database}?{urlencode(options, errors='surrogateescape')}"
    secrets = [f"postgresql://{match['user'] or ''}{host}{rest}" for host in hosts]
    shown = clean(f"postgresql://{match['hosts']}{database}")
    return Url(secrets, shown, cache_statements, connect_s, application_name)


def _take_hosts(listed: str, options: dict[str, str]) -> list[str]:
    """Each as HOST or HOST:PORT. They stand before the database's name, or among the options."""
    if addresses := options.pop("hostaddr", ""):
        ports = ",".join(re.findall(r":(\d+)(?:,|$)", listed))
        options.update(host=addresses, port=options.get("port", ports))
    elif listed or "host" not in options:
        return listed.split(",")
    hosts = [_spelled(host) for host in options.pop("host").split(",")]
    each_port = options.pop("port", "").split(",")
    if len(each_port) == 1:
        each_port *= len(hosts)
    return [f"{h}:{int(port)}" if port else h for h, port in zip(hosts, each_port, strict=True)]


def _spelled(host: str) -> str:
    if host.startswith("/"):  # the folder of a Unix socket
        return quote(host, safe="")
    return f"[{host}]" if host.count(":") > 1 and "[" not in host else host


def _take_timeout(options: dict[str, str]) -> float | None:
    try:
        seconds = int(options.pop("connect_timeout", "0"))
    except ValueError:
        raise StartupError("The store's connect_timeout must be whole seconds.") from None
    return seconds if seconds > 0 else None


def _adapt(options: dict[str, str]) -> None:
    for option in _NEEDLESS:
        options.pop(option, None)
    for option, harmless in _UNCHECKED.items():
        if option in options and options.pop(option) not in harmless:
            raise StartupError(
                f"The store's URL sets {option}, which our driver cannot enforce: remove it. "
                "To be sure of reaching the right database, use sslmode=verify-full."
            )
    if options.get("sslrootcert") == "system":
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or ""
        options.setdefault("sslmode", "verify-full")
