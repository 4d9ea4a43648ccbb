"""A whole tournament in the plain console, on a pipe."""

import json

from tests.client.recording import deals_of
from tests.e2e.test_console_plain import piped
from tests.support import serving


async def test_a_script_plays_to_the_results_opens_a_rematch_and_verifies_its_hands(
    home, monkeypatch
):
    monkeypatch.setattr("holecard_server.engine.shoe.ENTROPY_WAIT_S", 60)  # for a stalled machine
    answers = "100\ns\n" * 14  # enough for the longest play-offs; what is left over is refused
    lines = f"/tournament Pipe hands=2 bots=2 break=0\n/start\n{answers}/results\n/rematch\n"
    async with serving() as server:
        status, text = await piped(lines.encode(), "connect", server.address, "--name", "Pip")
    assert status == 0
    for said in (
        "Pip (you, host)",
        "The final.",
        "Hand 1 of 2.",
        "will bet first.",
        "You bet 100.",
        "LAST HAND.",
        "The leader wins.",
        "): results",
        "has been invited",
        "You stay entered in Pipe",
    ):
        assert said in text
    assert "Hint" not in text and "credits" not in text

    (hands,) = home.rglob("hands/*.jsonl")
    assert {deal["button"] in range(3) for deal in deals_of(hands)} == {True}
    status, text = await piped(b"", "verify", "--json", str(hands))
    assert status == 0
    assert {shoe["status"] for shoe in json.loads(text)["shoes"]} == {"verified"}
