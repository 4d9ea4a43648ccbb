"""A postgresql:// URL, as libpq reads it, made into one URL for each host that asyncpg takes."""

import configparser
import os
import re
import ssl
import sys
from typing import NamedTuple
from urllib.parse import quote, unquote, urlencode

from holecard_common.address import is_loopback
from holecard_protocol.text import clean
from holecard_server.errors import StartupError

HOW_TO_WRITE = (
    "write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # [ ] & in the "
    "password percent-encoded, and only libpq's options after it"
)
_URL = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^/?#@\[\]:]*)(?::(?P<password>[^/?#@\[\]]*))?@)?"
    r"(?P<hosts>(?:(?:\[[^\]@]*\]|[^:/?#@,]*)(?::\d{0,5})?(?:,|(?=[/?]|$)))+)"
    r"(?:/(?P<dbname>[^?#@]*))?(?:\?(?P<query>(?(dbname).*|[^#@]*)))?"
)
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*)):?(\d*)")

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
    try:
        options = _with_service(_keywords(text))
        hosts = _take_hosts(options)
    except ValueError:
        raise StartupError(f"The store's URL is not valid: {HOW_TO_WRITE}.") from None
    cache_statements = options.pop("statement_cache_size", "") != "0"
    connect_s = _take_timeout(options)
    application_name = options.pop("application_name", "")
    _adapt(options)
    if len(hosts) > 1:
        options.setdefault("target_session_attrs", "read-write")  # a standby is of no use to us
    database = f"/{_quoted(options.pop('dbname'))}" if "dbname" in options else ""
    queries = (urlencode(_tls_for(host) | options, errors="surrogateescape") for host in hosts)
    secrets = [
        f"postgresql://{host}{database}?{query}" for host, query in zip(hosts, queries, strict=True)
    ]
    shown = clean(f"postgresql://{unquote(','.join(hosts))}{database}")
    return Url(secrets, shown, cache_statements, connect_s, application_name)


def _keywords(text: str) -> dict[str, str]:
    """An option after the `?` beats the same thing before it, and a `+` is only a plus."""
    match = _URL.fullmatch(text)
    if not match:
        raise ValueError
    hosts = [_HOST.fullmatch(host) for host in match["hosts"].split(",")]
    given = {key: match[key] or "" for key in ("user", "password", "dbname")}
    given["host"] = ",".join(host[1] or host[2] or "" for host in hosts if host)
    given["port"] = ",".join(host[3] for host in hosts if host)
    for pair in filter(None, (match["query"] or "").split("&")):
        key, value = pair.split("=", 1)
        given |= {"sslmode": "require"} if pair == "ssl=true" else {unquote(key): value}
    return {key: unquote(value, errors="surrogateescape") for key, value in given.items() if value}


def _with_service(options: dict[str, str]) -> dict[str, str]:
    """The driver could read the service's file, but we must know its host and its sslmode."""
    name = options.pop("service", "") or os.environ.get("PGSERVICE")
    if not name:
        return options
    usual = "%APPDATA%/postgresql" if sys.platform == "win32" else "~"
    file = os.environ.get("PGSERVICEFILE") or os.path.expandvars(f"{usual}/.pg_service.conf")
    services = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        services.read(os.path.expanduser(file), "utf-8")
        return {key: value for key, value in services.items(name) if value} | options
    except (configparser.Error, UnicodeError):  # whose text may quote a password
        raise StartupError(f"Cannot read the service {name!r:.60} from {file}.") from None


def _tls_for(host: str) -> dict[str, str]:
    """libpq's default falls back to plain text, and this link carries cards and keys."""
    name = _HOST.sub(r"\1\2", host, count=1).lower()
    is_here = not name or unquote(name).startswith("/") or is_loopback(name)
    return {} if is_here or os.environ.get("PGSSLMODE") else {"sslmode": "require"}


def _take_hosts(options: dict[str, str]) -> list[str]:
    """Each as HOST:PORT. The environment gives whichever of the two the URL does not."""

    def take(key: str) -> str:
        return options.pop(key, "") or os.environ.get(f"PG{key.upper()}", "")

    names, addresses, ports = take("host"), take("hostaddr"), take("port")
    hosts = (addresses or names).split(",")
    each_port = ports.split(",")
    if len(each_port) == 1:
        each_port *= len(hosts)
    if hosts == [""]:  # the driver looks for a local socket
        options.update({"port": str(int(ports))} if ports else {})
        return hosts
    default = "5432" if ports else ""
    pairs = zip(map(_spelled, hosts), (port or default for port in each_port), strict=True)
    return [f"{host or 'localhost'}:{int(port)}" if port else host for host, port in pairs]


def _quoted(text: str) -> str:
    return quote(text, safe="", errors="surrogateescape")


def _spelled(host: str) -> str:
    if host.startswith("/"):  # the folder of a Unix socket
        return _quoted(host)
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
