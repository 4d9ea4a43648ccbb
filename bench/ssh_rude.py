"""The rude visitors of `make bench-ssh`. Each keeps doing one dear thing, as fast as it may.

They have a process of their own, so that their work is not in the times that the benchmark takes.
"""

import asyncio
import contextlib
import itertools
import sys
from collections.abc import Awaitable, Callable

import asyncssh

from holecard_client import Client, Refused, TableSettings

Channel = asyncssh.SSHClientChannel
PAGE_UP = "\x1b[5~"
CHAT_LINES = 500
LARGEST = (240, 100)


async def reads_the_history(channel: Channel, turn: int) -> None:
    channel.write(PAGE_UP * 5 if turn % 4 else "\x1b")


async def narrows_the_window(channel: Channel, turn: int) -> None:
    channel.write(PAGE_UP)
    channel.change_terminal_size(*((7, 100) if turn % 2 else (240 - turn % 50, 100)))


async def asks_for_edges(channel: Channel, turn: int) -> None:
    if turn % 10 == 0:
        rules = f"decks={turn // 10 % 8 + 1} spanish_21 {'H17' if turn // 80 % 2 else 'S17'}"
        channel.write(f"/lobby\r/create Slow {rules} listed=no\r")
    elif turn % 10 == 5:
        channel.write("/rules\r")


async def repeats_commands(channel: Channel, turn: int) -> None:
    command = ("help", "standings", "stats", "learn", "results", "history")[turn % 6]
    channel.write(f"/{command}\r\x0c")


async def pastes(channel: Channel, turn: int) -> None:
    if channel.get_write_buffer_size() < 100_000:
        channel.write(f"\x1b[200~{'👨‍👩‍👧‍👦' * 2000}\x1b[201~\x15")


async def sends_tiny_packets(channel: Channel, turn: int) -> None:
    for _ in range(100):
        channel.write("x")


HABITS = (
    (reads_the_history, "xterm"),
    (narrows_the_window, "xterm"),
    (asks_for_edges, "xterm"),
    (repeats_commands, "xterm"),
    (repeats_commands, "dumb"),
    (pastes, "xterm"),
    (sends_tiny_packets, "xterm"),
)


async def fill_the_chat(port: int, code: str) -> None:
    said = 0
    while said < CHAT_LINES:
        async with Client(f"127.0.0.1:{port}") as talker:
            await talker.join(code, watch=True)
            with contextlib.suppress(Refused):  # its allowance is spent
                while said < CHAT_LINES:
                    await talker.say(f"{said} " + "今日はいい天気ですね" * 19)
                    said += 1


async def keep_on(channel: Channel, habit: Callable[[Channel, int], Awaitable[None]]) -> None:
    for turn in itertools.count():
        await habit(channel, turn)
        await asyncio.sleep(0.1)


async def main(port: int, ssh_port: int, count: int) -> None:
    async with contextlib.AsyncExitStack() as stack:
        host = await stack.enter_async_context(Client(f"127.0.0.1:{port}"))
        code = (await host.create(TableSettings(listed=False))).code
        await host.sit_out()
        visitors = []
        for number, (habit, terminal) in zip(range(count), itertools.cycle(HABITS)):
            connection = await stack.enter_async_context(
                asyncssh.connect(
                    *("127.0.0.1", ssh_port),
                    username=f"rude{number}",
                    client_keys=[asyncssh.generate_private_key("ssh-ed25519")],
                    known_hosts=None,
                    agent_path=None,
                    config=None,
                )
            )
            channel, _ = await connection.create_session(
                asyncssh.SSHClientSession, term_type=terminal, term_size=LARGEST, errors="replace"
            )
            channel.write(f"/watch {code}\r")
            visitors.append((channel, habit))
        await asyncio.sleep(1)
        await fill_the_chat(port, code)
        print("ready", flush=True)
        await asyncio.gather(*itertools.starmap(keep_on, visitors))


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
