import asyncio
from types import SimpleNamespace
from unittest.mock import Mock, call

from holecard_client.ssh.net.session import Session


async def test_what_is_written_in_one_turn_is_one_packet_and_none_is_lost_at_the_end():
    def new_visitor(terminal):
        async def run(code):
            terminal.write("one\n")
            terminal.write("two\n")
            await asyncio.sleep(0)
            terminal.write("goodbye\n")
            return 0

        return SimpleNamespace(run=run)

    limits = SimpleNamespace(ssh_paste_chars=100, ssh_keys_per_s=10, ssh_rows=24, ssh_columns=80)
    ended = asyncio.Event()
    session = Session(Mock(limits=limits, new_visitor=new_visitor, session_ended=ended.set))
    sent = Mock()
    channel = SimpleNamespace(
        get_terminal_type=lambda: "dumb",
        get_command=lambda: None,
        get_environment_bytes=dict,
        get_terminal_size=lambda: (80, 24),
        get_write_buffer_size=lambda: 0,
        is_closing=lambda: False,
        write=sent.write,
        exit=sent.exit,
    )
    session.connection_made(channel)
    session.session_started()
    await ended.wait()
    assert sent.mock_calls == [
        call.write(b"one\r\ntwo\r\n"),
        call.write(b"goodbye\r\n"),
        call.exit(0),
    ]
