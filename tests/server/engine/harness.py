"""A table with no actor around it, on a clock that the test moves."""

import random

import msgspec

from holecard_protocol import requests as r
from holecard_protocol.rules import make_rules
from holecard_protocol.table import Stakes, TableSettings
from holecard_protocol.view import new_view
from holecard_server.config.settings import Settings
from holecard_server.engine import flow, hosting, seating
from holecard_server.engine.state import State
from holecard_server.engine.table import Person, Table


def person(name):
    return Person(name.lower(), name)


class Game:
    def __init__(self, *names, rules=None, seed=0, limits=None, **settings):
        settings.setdefault("stakes", Stakes())
        view = new_view("00", "CODE", TableSettings(**settings), make_rules(rules or {}))
        self.table = Table(State(view), Settings(**limits or {}), random.Random(seed).randbytes, 0)
        self.view = view
        for name in names:
            self.sit(name)

    def do(self, command, *args):
        command(self.table, *args)
        flow.advance(self.table)

    def sit(self, name):
        self.do(seating.sit, person(name))

    def drop(self, name):
        self.do(seating.drop, person(name))

    def leave(self, name):
        self.do(seating.leave, person(name), "left")

    def send(self, name, request):
        if isinstance(request, r.HostRequest):
            self.do(hosting.obey, person(name), request, [])
        else:
            self.do(flow.play, person(name), request)

    def bet(self, name, amount=10):
        self.send(name, r.Bet(self.asked(name).decision, amount))

    def move(self, name, action):
        self.send(name, r.Move(self.asked(name).decision, action))

    def wait(self, seconds):
        clocks = self.table.clocks
        end = clocks.now_s + seconds
        while clocks.wake_s <= end and self.view.phase != "closed":
            clocks.now_s = max(clocks.now_s, clocks.wake_s)
            flow.tick(self.table)
        clocks.now_s = end

    def seat(self, name):
        return self.view.seat_of(name.lower())

    def asked(self, name):
        return self.seat(name).decision

    def left_s(self, name):
        return self.table.time_left_s(self.seat(name))

    def credits(self, name):
        return self.seat(name).player.stack_tenths / 10

    def frozen(self):
        return msgspec.msgpack.encode(self.table.state), len(self.table.facts)
