import socket
from types import SimpleNamespace

import psutil
import pytest

from holecard_client.commands.host import host
from holecard_client.console.startup.invitation import invitations, invite
from holecard_common.address import Address

INTERFACES = {
    "lo": ["127.0.0.1", "::1"],
    "docker0": ["172.17.0.1"],
    "eth0": ["192.0.2.9"],
    "wlan0": ["192.168.1.20", "fe80::1%wlan0", "2001:db8::20"],
}


@pytest.fixture(autouse=True)
def interfaces(monkeypatch):
    def entry(address):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return SimpleNamespace(address=address, family=family)

    listed = {name: [*map(entry, addresses)] for name, addresses in INTERFACES.items()}
    states = {name: SimpleNamespace(isup=name != "eth0") for name in INTERFACES}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    return listed


def test_a_host_listens_on_the_network_unless_told_not_to():
    assert "default: 0.0.0.0" in next(flag.help for flag in host.params if flag.name == "host")


def test_each_address_that_is_up_gets_its_command_the_likeliest_first():
    assert invitations(Address("0.0.0.0", 2121)) == [
        "This server is open to your network. Friends on it type:",
        "holecard connect 192.168.1.20:2121",
        "holecard connect 172.17.0.1:2121",
    ]


def test_an_ipv6_address_is_quoted_for_the_shell():
    assert invitations(Address("::", 9, passphrase="red-fox"))[1:] == [
        'holecard connect "red-fox@[2001:db8::20]:9"'
    ]


def test_loopback_is_not_called_a_network(interfaces):
    assert "this machine alone" in invitations(Address("127.0.0.1"))[0]
    interfaces.clear()
    assert "this machine is on none" in invitations(Address("0.0.0.0"))[0]


def test_the_ssh_line_comes_first_and_without_a_door_the_flag_is_named():
    with_door = invite(
        Address("cards.example", passphrase="red-fox"), "SHA256:def", 2222, "SHA256:abc"
    )
    assert with_door.commands_for("K7QM") == [
        "ssh -t -p 2222 play+red-fox@cards.example K7QM",
        "holecard connect red-fox@cards.example:2121 --table K7QM",
    ]
    assert with_door.notes == ["Host key: SHA256:abc", "Certificate: SHA256:def"]
    assert invite(Address("a"), "", 22, "").commands[0] == "ssh -p 22 play@a"
    without = invite(Address("cards.example"), "SHA256:def", 0, "")
    assert without.commands == ["holecard connect cards.example:2121"]
    assert "--ssh" in without.notes[1]
