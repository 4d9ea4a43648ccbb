"""Every setting and limit. Flags, variables, the config file and the manual all come from here."""

from typing import Annotated, Any

import msgspec

from holecard_common.address import DEFAULT_PORT
from holecard_common.typed.starts import Weekly
from holecard_protocol.options import about, options_of
from holecard_protocol.rules import Rules
from holecard_protocol.table import MAX_CREDITS, TableSettings
from holecard_protocol.tournament import TournamentSettings

_HOUR_S = 3600
_DAY_S = 24 * _HOUR_S
_MOST = 10**12  # as good as no limit. tests/server/config/test_extremes.py tries every bound.


def _general(description: str, **limits: Any) -> msgspec.Meta:
    return about("general", description, **limits)


def _limit(description: str, least: float = 1, le: int = _MOST) -> msgspec.Meta:
    return about("limit", description, ge=least, le=le)


def _guard(description: str) -> msgspec.Meta:
    """A limit that trusted addresses are spared."""
    return about("guard", description, ge=1, le=_MOST)


def _ssh(description: str, least: float = 1, le: int = _MOST) -> msgspec.Meta:
    """A limit of the ssh door."""
    return about("ssh", description, ge=least, le=le)


class HouseTable(msgspec.Struct, frozen=True):
    settings: TableSettings
    rules: Rules


class HouseTournament(msgspec.Struct, frozen=True):
    settings: TournamentSettings
    rules: Rules
    starts: Weekly
    season: str = ""


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    host: Annotated[
        str, _general("The address to listen on. 0.0.0.0 is every IPv4 one, and `all` adds IPv6.")
    ] = "127.0.0.1"
    port: Annotated[int, _general("The port. 0 picks a free one.", ge=0, le=65535)] = DEFAULT_PORT
    store: Annotated[
        str,
        _general("A SQLite file (default: in your data folder), memory, or a postgresql:// URL."),
    ] = ""
    power_safe: Annotated[
        bool, _general("Have SQLite flush each commit to the disk, to outlast a power cut.")
    ] = True
    tls_cert: Annotated[
        str, _general("A PEM certificate chain, in place of its own. SIGHUP reads it again.")
    ] = ""
    tls_key: Annotated[str, _general("Its private key, if that is not in the same file.")] = ""
    password: Annotated[str, _general("A password that players must give. It has no flag.")] = ""
    password_file: Annotated[str, _general("A file whose first line is that password.")] = ""
    operator_key: Annotated[
        str, _general("The file with the key for `admin`, made if missing. `none` turns admin off.")
    ] = ""
    proxy_port: Annotated[
        int,
        _general("A second port, for a proxy that sends PROXY headers. 0 is off.", ge=0, le=65535),
    ] = 0
    metrics_port: Annotated[
        int, _general("Serve /metrics and /healthz on this port. 0 is off.", ge=0, le=65535)
    ] = 0
    metrics_host: Annotated[str, _general("The address that metrics listen on.")] = "127.0.0.1"
    advertise: Annotated[str, _general("In a cluster, the HOST:PORT that reaches this node.")] = ""
    lease_s: Annotated[
        float, _general("In a cluster, how long a silent node keeps its tables.", ge=0.5, le=_DAY_S)
    ] = 5
    ssh_port: Annotated[
        int, _general("Let people play with plain ssh, on this port. 0 is off.", ge=0, le=65535)
    ] = 0
    ssh_host_key: Annotated[
        str, _general("The ssh host key's file, made if missing (default: in the store).")
    ] = ""
    ssh_records: Annotated[
        str,
        _general("The folder for ssh visitors' records (default: beside the store), or `none`."),
    ] = ""

    line_bytes: Annotated[int, _limit("The longest line from a client.", 256, le=4096)] = 4096
    nesting: Annotated[int, _limit("How deep a message's maps and lists go.", 3, le=100)] = 8
    hello_s: Annotated[float, _limit("Seconds from connecting to saying hello.", 0.1)] = 10
    silence_s: Annotated[float, _limit("Seconds of silence that count as a drop.", 0.5)] = 10
    backlog_bytes: Annotated[int, _limit("Unread output that drops a client.", 65536, le=2**30)] = (
        262144
    )
    mailbox: Annotated[int, _limit("Requests waiting at one table before senders wait.")] = 256
    connections: Annotated[int, _limit("Connections in all. Open files may cap it.")] = 50_000
    tables: Annotated[int, _limit("Tables on this server.")] = 10_000
    tables_per_player: Annotated[int, _limit("Open tables that one player has made.")] = 50
    tournaments: Annotated[int, _limit("Unfinished tournaments on this server.")] = 1000
    entrants: Annotated[
        int, _limit("Entrants in one tournament, house bots included.", 2, le=10_000)
    ] = 1296
    guesses_per_minute: Annotated[
        int, _limit("Wrong passwords, or keys, or table codes from one address.")
    ] = 20
    lookups_per_s: Annotated[
        int, _limit("Pages of the listing, for everyone together. Past it they wait their turn.")
    ] = 1500
    crowd_writes_per_s: Annotated[
        int, _limit("Writes to rooms of over 64 people. Past it, lines go out together.", 100)
    ] = 8000
    bot_hands_per_s: Annotated[
        int, _limit("Tournament hands that wait for nobody, in all. Past it they wait their turn.")
    ] = 40
    spectators: Annotated[int, _limit("Spectators at one table.", 0)] = 50
    chat_chars: Annotated[int, _limit("The longest line of chat.")] = 300
    chat_per_minute: Annotated[int, _limit("Lines of chat from one name.")] = 40
    bet_credits: Annotated[int, _limit("The largest bet at any table.", le=MAX_CREDITS)] = 10**9
    stacks_per_table: Annotated[int, _limit("Past players' stacks that a table keeps.")] = 1000
    hold_s: Annotated[float, _limit("Seconds that a dropped player's seat is held.", 0.1)] = 300
    sit_out_s: Annotated[float, _limit("Seconds of sitting out that free a seat.", 0.1)] = 1800
    empty_table_s: Annotated[float, _limit("Seconds that an empty table lasts.", 0.1)] = _HOUR_S
    name_s: Annotated[
        float, _limit("Seconds unused that free a name, or results_s if that is more.")
    ] = 365 * _DAY_S
    guest_name_s: Annotated[
        float, _limit("The same for a temporary name, or one that never sat at a table.")
    ] = _HOUR_S
    history_s: Annotated[float, _limit("Seconds that rounds and old shoes are kept.")] = 7 * _DAY_S
    history_rounds: Annotated[
        int, _limit("Rounds kept for `admin hands`. The oldest go first. 0 keeps none.", 0)
    ] = 1_000_000
    history_shoes: Annotated[int, _limit("Retired shoes kept. The oldest go first.")] = 100_000
    results_s: Annotated[float, _limit("Seconds that a tournament's results are kept.")] = (
        90 * _DAY_S
    )
    results: Annotated[int, _limit("Tournaments' results kept. The oldest go first.")] = 100_000
    recent_s: Annotated[
        float, _limit("Seconds that chat and leavers' addresses stay in memory, for `admin`.")
    ] = _DAY_S
    recent_chat: Annotated[int, _limit("Lines of chat in memory.", 0, le=100_000)] = 10_000
    recent_players: Annotated[int, _limit("Leavers' addresses in memory.", 0, le=100_000)] = 10_000

    messages_per_s: Annotated[int, _guard("Messages from one name.")] = 200
    connections_per_address: Annotated[int, _guard("Connections from one address.")] = 100
    lookups_per_address: Annotated[int, _guard("One address's part of lookups_per_s.")] = 500
    chat_per_address: Annotated[int, _guard("Lines of chat a minute from one address.")] = 240
    names_per_hour: Annotated[int, _guard("New names from one address.")] = 60
    tournaments_per_hour: Annotated[int, _guard("Tournaments opened from one address.")] = 60

    ssh_connections: Annotated[int, _ssh("Connections to the ssh door in all.")] = 300
    ssh_connects_per_minute: Annotated[int, _ssh("New ssh connections from one address.")] = 300
    ssh_sign_in_s: Annotated[float, _ssh("Seconds to sign in, with any password.", 0.1)] = 120
    ssh_key_tries: Annotated[int, _ssh("Failed tries with a key on one connection.", 5)] = 40
    ssh_sign_in_tries: Annotated[int, _ssh("Passwords and names typed on one connection.")] = 5
    ssh_idle_s: Annotated[float, _ssh("Seconds without a key press that end a visit.", 0.1)] = 3600
    ssh_columns: Annotated[
        int, _ssh("The most columns of a window that are used.", 20, le=1000)
    ] = 240
    ssh_rows: Annotated[int, _ssh("The most rows of a window that are used.", 5, le=1000)] = 100
    ssh_resizes_per_s: Annotated[int, _ssh("New window sizes drawn. The last always is.")] = 5
    ssh_bytes_per_s: Annotated[int, _ssh("Bytes read from one address. The rest waits.", 16384)] = (
        65_536
    )
    ssh_keys_per_s: Annotated[int, _ssh("Key presses from one visitor. The rest is lost.")] = 100
    ssh_paste_chars: Annotated[
        int, _ssh("The longest paste, or burst of keys. The rest is lost.", 64)
    ] = 2000
    ssh_record_bytes: Annotated[int, _ssh("Disk for one key's record.", 131_072)] = 2**20
    ssh_records_bytes: Annotated[
        int, _ssh("Disk for all records. Past it, a visit is not recorded.", 0)
    ] = 2**30

    trusted: tuple[str, ...] = ("127.0.0.0/8", "::1/128")
    proxy_from: tuple[str, ...] = ()
    plain_from: tuple[str, ...] = ()
    house_tables: tuple[HouseTable, ...] = ()
    house_tournaments: tuple[HouseTournament, ...] = ()
    passphrase: str = ""  # no setting: `holecard host` makes it, and only newcomers need it
    owner: str = ""  # nor these: the id of whoever runs `holecard host`, and their season
    owners_season: str = ""

    def __repr__(self) -> str:
        return "Settings(...)"  # it holds passwords


SETTINGS = options_of(Settings)
