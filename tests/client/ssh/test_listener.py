"""The door's limits on bytes, in both directions."""

import asyncio
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

pytestmark = pytest.mark.filterwarnings("ignore::cryptography.utils.CryptographyDeprecationWarning")
LIMITS = SimpleNamespace(ssh_bytes_per_s=102_400, ssh_sign_in_s=60, backlog_bytes=4096)


async def test_a_flood_is_metered_by_address_and_typing_beside_it_never_waits(monkeypatch):
    from holecard_client.ssh.net import listener  # asyncssh warns as it is imported

    monkeypatch.setattr("holecard_common.rates._now", lambda: 0.0)
    door = listener.Listener(SimpleNamespace(limits=LIMITS), None)

    def reads_before_a_wait(origin, size, most):
        link = listener._Socket(door)
        links.append(link)
        link._origin, link._transport = origin, Mock()
        link._inward = Mock(is_closing=lambda: False)
        for count in range(most):
            link.buffer_updated(size)
            if link._transport.pause_reading.called:
                return count
        return most

    links = []
    flood = [reads_before_a_wait(b"crowd", 1024, 1000) for _ in range(50)]
    assert flood == [12] + [2] * 49
    assert reads_before_a_wait(b"crowd", 36, 8) == 8
    assert reads_before_a_wait(b"other", 1024, 1000) == 12


async def test_output_that_asyncssh_holds_back_counts_as_backlog(monkeypatch):
    from holecard_client.ssh.net import connection

    monkeypatch.setattr(connection, "report", Mock())
    visitor = connection.Connection(SimpleNamespace(limits=LIMITS), None, "")
    visitor.connection_made(ssh := Mock())
    for _ in range(100):
        visitor.wrote(1000, 0)
        visitor.passed_on(1040)
    assert not ssh.abort.called
    for _ in range(6):  # as while the visitor's ssh is changing keys
        visitor.wrote(1000, 0)
        await asyncio.sleep(0)
    assert ssh.abort.call_count == 1
