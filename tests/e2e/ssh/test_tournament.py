"""A tournament over ssh."""

import pytest

from holecard_client import Client, TournamentSettings
from tests.e2e.ssh.openssh import visitor

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_code_enters_a_tournament_and_a_tables_code_leads_back(server, key):
    async with Client(server.address) as host:
        code = (await host.create_tournament(TournamentSettings(listed=False))).code
        with visitor(server, "Tia", key, code=code.lower()) as tia:
            await tia.sees("Waiting room", "Tia (you)")
            await host.start_tournament()
            await tia.sees("The final", "Ranking")
        with visitor(server, "Tia", key, code=f"{code}-1") as tia:
            await tia.sees("The final", "Tia (you)")
        await host.withdraw()
