"""A loopback relay to the private PostgreSQL, which can stall or lose an answer."""

import asyncio
from contextlib import suppress


class Wire:
    def __init__(self, postgres):
        self._postgres, self._flowing, self._relays = postgres, asyncio.Event(), set()
        self._flowing.set()
        self._marker, self.answers_lost = None, 0

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        port = self._listener.sockets[0].getsockname()[1]
        self.url = self._postgres.url().replace(f":{self._postgres.port}/", f":{port}/")
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.mend()
        for writer in self._relays:
            writer.close()
        await asyncio.sleep(0)

    def stall(self):
        """Nothing passes and nothing closes. What was sent arrives when it is mended."""
        self._flowing.clear()

    def mend(self):
        self._flowing.set()

    def lose_answer_to(self, marker):
        """The next statement with these bytes in it runs, and then its connection breaks."""
        self._marker = marker

    async def _relay(self, from_node, to_node):
        try:
            from_db, to_db = await asyncio.open_connection("127.0.0.1", self._postgres.port)
        except OSError:
            to_node.close()
            return
        self._relays |= {to_node, to_db}
        doomed = False

        async def pump(reader, writer):
            nonlocal doomed
            with suppress(OSError):
                while data := await reader.read(1 << 16):
                    await self._flowing.wait()
                    if writer is to_db and self._marker and self._marker in data:
                        self._marker, doomed = None, True
                    elif writer is to_node and doomed:
                        self.answers_lost += 1
                        to_db.close()
                        break
                    writer.write(data)
            await self._flowing.wait()
            writer.close()

        await asyncio.gather(pump(from_node, to_db), pump(from_db, to_node))
