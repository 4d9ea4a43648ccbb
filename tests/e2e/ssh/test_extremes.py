import pytest

from tests.e2e.ssh.openssh import serving_ssh, visitor
from tests.server.config.test_extremes import LEAST, MOST, on_a_real_clock


@pytest.mark.parametrize("values", [LEAST, MOST], ids=["least", "most"])
async def test_a_visitor_gets_in_with_every_setting_at_an_extreme(tmp_path, key, values):
    async with serving_ssh(tmp_path, **on_a_real_clock(values)) as server:
        with visitor(server, "Ana", key) as ana:
            await ana.sees("Play solo")
