"""What a host's friends must type. The machine is asked for its addresses; no packet is sent."""

import socket

import psutil

from holecard_client.console.lobby.invitation import Invitation
from holecard_common.address import Address, is_loopback

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet")


def invite(
    listening: Address,
    certificate: str,
    ssh_port: int,
    host_key: str,
    public: Address | None = None,
) -> Invitation:
    """With an `ssh_port`, each address gets its ssh command, and then its `holecard` one.

    `certificate` and `host_key` are fingerprints. A `public` address comes before the machine's.
    """
    opening, *commands = invitations(listening)
    hosts = reachable_at(listening.host)
    if public:
        opening = f"Friends anywhere reach this server at {public.host}. They type:"
        if all(map(is_loopback, hosts)):  # the end of a tunnel, which is of no use to friends
            commands, hosts = [], []
        commands.insert(0, _connect(public._replace(passphrase=listening.passphrase)))
        hosts.insert(0, public.host)
    notes = [f"Certificate: {certificate}"]
    if not ssh_port:
        notes.append("With --ssh, friends would need nothing installed.")
        return Invitation(opening, commands, notes)
    user = f"play+{listening.passphrase}" if listening.passphrase else "play"
    ssh_commands = (f"ssh -p {ssh_port} {user}@{host}" for host in hosts)
    both = [command for pair in zip(ssh_commands, commands, strict=False) for command in pair]
    return Invitation(opening, both, [f"Host key: {host_key}", *notes])


def invitations(listening: Address) -> list[str]:
    """A sentence that says who can get in, and a command for each address."""
    hosts = reachable_at(listening.host)
    if not all(map(is_loopback, hosts)):
        opening = "This server is open to your network. Friends on it type:"
    elif is_loopback(listening.host):
        opening = "This server is open to this machine alone. In another terminal, type:"
    else:
        opening = "This server is open to any network, but this machine is on none. Here, type:"
    return [opening, *(_connect(listening._replace(host=host)) for host in hosts)]


def _connect(address: Address) -> str:
    typed = f"{address.passphrase}@{address}" if address.passphrase else str(address)
    # Brackets are a pattern to zsh, and double quotes suit every shell.
    return f'holecard connect "{typed}"' if "[" in typed else f"holecard connect {typed}"


def reachable_at(host: str) -> list[str]:
    """The addresses of a server that listens on `host`, the likeliest first."""
    families = {
        "0.0.0.0": [socket.AF_INET],
        "::": [socket.AF_INET6],
        "all": [socket.AF_INET, socket.AF_INET6],
    }.get(host)
    if not families:
        return [host]
    try:
        states = psutil.net_if_stats()
        interfaces = psutil.net_if_addrs()
    except OSError:
        states = {}
        interfaces = {}
    found = [
        entry.address
        for name in sorted(interfaces, key=lambda name: name.startswith(_VIRTUAL))
        for entry in interfaces[name]
        if entry.family in families and (name not in states or states[name].isup)
        if not is_loopback(entry.address) and not entry.address.lower().startswith("fe80:")
    ]
    return list(dict.fromkeys(found)) or ["::1" if host == "::" else "127.0.0.1"]
