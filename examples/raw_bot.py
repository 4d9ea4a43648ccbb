"""A bot with only a socket and msgpack. Usage: python raw_bot.py HOST:PORT ROUNDS

It follows docs/protocol.md, and plays as the dealer does. Alone at its table it never waits for
long, so it needs no heartbeat.
"""

import os
import socket
import sys

import msgpack

MIN_BET = 10


def send(link, **message):
    packed = msgpack.packb(message)
    link.sendall(packed.replace(b"\xc1", b"\xc1\x01").replace(b"\n", b"\xc1\x02") + b"\n")


def messages(link):
    for line in link.makefile("rb"):
        if line.endswith(b"\n"):
            yield msgpack.unpackb(
                line[:-1].replace(b"\xc1\x02", b"\n").replace(b"\xc1\x01", b"\xc1")
            )


def total(cards):
    points = sum(min("A23456789TJQK".index(card[0]) + 1, 10) for card in cards)
    has_ace = any(card[0] == "A" for card in cards)
    return points + 10 if has_ace and points <= 11 else points


def answer(link, asked, cards):
    if asked["kind"] == "bet":
        send(link, type="bet", decision=asked["decision"], amount=asked["min_bet"])
    else:  # the Classic rules make no offers, and this bot never splits
        action = "hit" if total(cards) < 17 else "stand"
        send(link, type="move", decision=asked["decision"], action=action)


def play(link, rounds):
    send(link, type="hello", version=1, name=f"raw-{os.urandom(4).hex()}", temporary=True)
    cards, played, net_tenths = [], 0, 0
    for message in messages(link):
        match message["type"]:
            case "welcome":
                settings = {"seats": 1, "listed": False, "stakes": {"min_bet": MIN_BET}}
                send(link, type="create", settings=settings)
            case "snapshot" if played < rounds:
                answer(link, message["view"]["seats"][0]["decision"], cards)
            case "asked" if played < rounds:
                answer(link, message, cards)
            case "snapshot" | "asked":
                send(link, type="leave")
            case "dealt":
                cards = message["hands"][0]["cards"]
            case "moved":
                cards += message.get("cards", [])
            case "settled":
                (result,) = message["results"]
                played, net_tenths = played + 1, net_tenths + result["net_tenths"]
                if result["stack_tenths"] < 10 * MIN_BET:
                    send(link, type="rebuy")
            case "left":
                return f"{played} rounds: {net_tenths / 10:+} credits"
            case "error":
                raise ConnectionError(message["message"])
    raise ConnectionError("The server hung up.")


if __name__ == "__main__":
    if len(sys.argv) != 3 or ":" not in sys.argv[1] or not sys.argv[2].isdecimal():
        sys.exit(__doc__.splitlines()[0])
    host, _, port = sys.argv[1].rpartition(":")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), timeout=30) as link:
            print(play(link, int(sys.argv[2])))
    except (OSError, ValueError) as error:
        sys.exit(f"{sys.argv[1]}: {error}")
