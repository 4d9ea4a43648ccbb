"""A bot that speaks the protocol itself, with only a socket and msgpack. See docs/protocol.md.

Usage: raw_bot.py ADDRESS ROUNDS, where ADDRESS is HOST:PORT, without TLS.
"""

import socket
import sys

import msgpack


class Link:
    """A connection that carries one escaped msgpack map on each line."""

    def __init__(self, address):
        host, _, port = address.rpartition(":")
        self.socket = socket.create_connection((host.strip("[]"), int(port)), timeout=10)
        self.unread = b""

    def send(self, kind, **fields):
        data = msgpack.packb({"type": kind, **fields})
        data = data.replace(b"\xc1", b"\xc1\x01").replace(b"\n", b"\xc1\x02")
        self.socket.sendall(data + b"\n")

    def receive(self):
        """Return the next message, and ping if it is slow to come."""
        pinged = False
        while b"\n" not in self.unread:
            try:
                data = self.socket.recv(65536)
            except TimeoutError:
                if pinged:
                    sys.exit("The server has stopped answering.")
                self.send("ping")
                pinged = True
                continue
            if not data:
                sys.exit("The server hung up.")
            self.unread += data
        line, _, self.unread = self.unread.partition(b"\n")
        return msgpack.unpackb(line.replace(b"\xc1\x02", b"\n").replace(b"\xc1\x01", b"\xc1"))

    def expect(self, *kinds):
        """Return the next message of one of these types. Stop at an error or a lost seat."""
        while True:
            message = self.receive()
            if message["type"] in kinds:
                return message
            # A late answer does no harm: the clock has answered for us.
            if message["type"] in ("error", "left") and message.get("code") != "stale_decision":
                sys.exit(message["message"])
            if message["type"] == "redirect":
                sys.exit(f"The table is at {message['address']}.")


def choose(cards, up):
    """Hit to 17 against a strong up card, and to 12 against a weak one."""
    ranks = [card[0] for card in cards]
    total = sum(min("A23456789TJQK".index(rank) + 1, 10) for rank in ranks)
    if "A" in ranks and total <= 11:  # A soft hand cannot bust.
        return "hit" if total + 10 < 18 else "stand"
    return "hit" if total < (12 if up[0] in "23456" else 17) else "stand"


def play(link, rounds):
    """Sit down at a new table, play, and leave. Return the net in tenths of a credit."""
    # Our end's port, and Python's hash of a string, both differ from run to run.
    name = f"raw-{hash(str(link.socket.getsockname())) % 16**10:x}"
    link.send("hello", version=1, name=name, temporary=True)
    welcome = link.expect("welcome")
    link.socket.settimeout(welcome["silence_s"] / 2)

    # With one seat we never wait for others, so the ping in `receive` is heartbeat enough.
    link.send("create", settings={"seats": 1, "listed": False, "stakes": {}})
    view = link.expect("snapshot")["view"]
    me = next(s for s in view["seats"] if s and s["player"]["id"] == welcome["player"])
    seat = me["number"]
    min_bet = view["settings"]["stakes"].get("min_bet", 10)  # A default is left out.

    cards, up, net = [], None, 0
    event = me.get("decision")  # The first decision is in the snapshot, and is not asked again.
    while rounds > 0:
        match event:
            case {"type": "asked", "seat": asked, "decision": decision} if asked == seat:
                if event["kind"] == "bet":
                    link.send("bet", decision=decision, amount=event["min_bet"])
                elif event["kind"] == "offer":
                    link.send("move", decision=decision, action="decline")
                else:
                    link.send("move", decision=decision, action=choose(cards, up))
            case {"type": "dealt"}:
                cards = next((h["cards"] for h in event["hands"] if h["seat"] == seat), [])
                up = event["up"]
            case {"type": "moved", "seat": mover} if mover == seat:
                cards += event.get("cards", [])  # We never split, so there is one hand.
            case {"type": "settled"}:
                for result in event["results"]:
                    if result["seat"] == seat:
                        net += result["net_tenths"]
                        rounds -= 1
                        if rounds and result["stack_tenths"] < min_bet * 10:
                            link.send("rebuy")
        if rounds:
            event = link.expect("asked", "dealt", "moved", "settled")

    link.send("leave")
    link.expect("left")
    return net


def main():
    if len(sys.argv) != 3 or ":" not in sys.argv[1] or not sys.argv[2].isdecimal():
        sys.exit("Usage: raw_bot.py HOST:PORT ROUNDS")
    rounds = int(sys.argv[2])
    try:
        link = Link(sys.argv[1])
        with link.socket:
            net = play(link, rounds)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot play at {sys.argv[1]}: {error}")
    print(f"{rounds} rounds: {net / 10:+.1f} credits")


if __name__ == "__main__":
    main()
