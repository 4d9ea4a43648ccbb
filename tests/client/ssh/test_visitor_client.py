import asyncio
import socket

from holecard_client.ssh.visitor_client import _PoliteLink
from holecard_protocol.replies import Chat
from holecard_protocol.wire import encode


async def test_a_burst_of_chat_is_read_a_little_in_each_turn_of_the_loop():
    heard = []
    lines = [Chat("Ana", f"{number} {'あ' * 200}") for number in range(40)]
    ours, theirs = socket.socketpair()
    with theirs:
        transport, _ = await asyncio.get_running_loop().create_connection(
            lambda: _PoliteLink(heard.append), sock=ours
        )
        theirs.setblocking(False)
        await asyncio.get_running_loop().sock_sendall(theirs, b"".join(map(encode, lines)))
        while (before := len(heard)) < len(lines):
            await asyncio.sleep(0)
            assert len(heard) - before <= 4
        transport.close()
    assert heard == lines
