"""The people of a simulation: all that they might do, sensible or not, through the real client."""

import asyncio

from holecard_client import Disconnected, ProtocolError, Refused, Stakes, Status, TableSettings
from holecard_protocol.rules import OPTIONS, PRESETS
from tests.sim.world import Player

_BUGS = {"server_fault", "bad_message", "unknown_type", "hello_first", "already_at_table"}


def random_table(random):
    """Settings and rules for `create`."""
    rules = {"preset": random.choice(list(PRESETS))}
    if rules["preset"] != "spanish":
        rules |= {"bonus_hands": random.random() < 0.2, "charlie": random.choice([0, 0, 5, 6])}
        rules["even_money"] = random.random() < 0.5
    for key, option in OPTIONS.items():
        if type(option.default) is bool and key not in {*rules, "spanish_21", *_NOT_SPANISH}:
            rules[key] = random.random() < 0.5
    rules |= {
        "decks": random.choice([1, 1, 1, 2, 6]),
        "penetration": random.choice([0, 30, 75, 90, 90]),
        "surrender": random.choice(["none", "late", "early"]),
        "blackjack_pays": random.choice(["3:2", "6:5", "1:1"]),
        "double_on": random.choice(["any", "any", "9-11", "10-11"]),
        "split_aces": random.choice(["hit_or_double", "hit_only", "one_card"]),
        "resplits": random.randrange(3),
    }
    stakes = None
    if random.random() < 0.75:
        least = random.choice([1, 5, 25])
        stakes = Stakes(
            min_bet=least,
            max_bet=random.choice([None, 3 * least]),
            starting_credits=least * random.choice([2, 7, 100]),
            rebuys=random.random() < 0.8,
        )
        rules["second_chances"] = False
    settings = TableSettings(
        seats=random.choice([1, 2, 3, 6, 6, 6]),
        listed=random.random() < 0.8,
        stakes=stakes,
        decision_s=random.choice([0, 5, 5, 30]),
    )
    return settings, rules


_NOT_SPANISH = ("bonus_hands", "even_money")


class Person:
    def __init__(self, world, name, address, everyone):
        self._world, self._random, self._everyone = world, world.random, everyone
        self.name, self._address = name, address
        self.client = None
        self.meant = set()  # (table, decision, answer): all that they ever sent
        self.accepted = set()  # those of them that the server said yes to
        self.doing = {}  # tasks
        self._moving = False  # between tables or consoles: a person does one of these at a time
        self._last_answer = None

    def start(self, action):
        task = asyncio.create_task(self.attempt(action))
        self.doing[task] = action.__name__
        task.add_done_callback(self.doing.pop)

    async def attempt(self, action):
        moves = action.__name__ in ("create", "join", "watch", "quick_join", "leave", "reopen")
        if moves and self._moving:
            return
        self._moving |= moves
        try:
            await action()
        except Refused as refused:
            assert refused.code not in _BUGS, f"{action.__name__} got {refused.code}"
        except Disconnected:
            pass  # chat on a dropped link, or a console that was closed or could not start
        finally:
            self._moving &= not moves

    def choose(self):
        """Something to do besides answering."""
        view = self.client.view
        if self.client.status.state == "closed":
            return self.reopen
        if view is None:
            choices = {self.join: 12, self.quick_join: 3, self.watch: 2, self.create: 1}
        else:
            choices = {
                self.chat: 3, self.answer_again: 5, self.sit_out: 1, self.leave: 1.5,
                self.join: 0.7 if self.client.seat else 4, self.look_around: 2, self.reopen: 0.7,
                self.give_order: 6 if view.host == self.client.player_id else 0.5,
                self.get_back_in: 30 if self.is_stuck() else 0.5,
            }  # fmt: skip
        return self._random.choices(list(choices), list(choices.values()))[0]

    # Consoles

    async def reopen(self):
        """Start a new console with the saved token, and perhaps leave the old one running."""
        old = self.client
        if old and self._random.random() < 0.5:
            await old.close()
        new = Player(self._world, self.name, self._address, token=old and old.token)
        new.listen(_must_make_sense)
        await new.connect()
        self.client = new
        if old:
            await old.close()

    # Tables

    async def create(self):
        await self.client.create(*random_table(self._random))

    async def join(self, watch=False):
        views = [table.view for table in self._world.ledger.tables.values()]
        open_views = [view for view in views if view.phase != "closed"]
        if not open_views:
            return await self.create()
        busy = [view for view in open_views for _ in view.occupied()]
        view = self._random.choice(busy if busy and self._random.random() < 0.8 else views)
        await self.client.join(view.code, watch=watch)
        return None

    async def watch(self):
        await self.join(watch=True)

    async def quick_join(self):
        await self.client.quick_join(self._random.choice([None, "free", "credits"]))

    async def leave(self):
        client = self.client
        await client.leave()
        assert client.view is None, "leave() returned with the player still at the table"

    # Playing

    async def answer(self):
        asked, random = self.client.asked, self._random
        if asked is None:
            return
        if asked.kind == "bet":
            choice = random.choice([asked.min_bet, random.randint(asked.min_bet, asked.max_bet)])
        elif "split" in asked.actions and random.random() < 0.8:
            choice = "split"
        else:
            choice = random.choice(asked.actions)
        self._last_answer = (self.client.view.id, asked, choice)
        await self.answer_again()

    async def answer_again(self):
        """On time, twice, or rounds late."""
        client = self.client
        if self._last_answer and client.view and client.view.id == self._last_answer[0]:
            table, asked, choice = self._last_answer
            answer = (table, asked.decision, choice)
            self.meant.add(answer)
            if await (client.bet if asked.kind == "bet" else client.move)(asked, choice):
                assert answer not in self.accepted, f"{answer} was accepted twice"
                self.accepted.add(answer)

    async def chat(self):
        await self.client.say("good luck")

    async def sit_out(self):
        await self.client.sit_out()

    async def look_around(self):
        view = self.client.view
        await self.client.tables()
        await self.client.standings()
        if view:
            await self.client.fetch_shoe(view.id, self._random.randint(0, view.shoe.number))

    def is_stuck(self):
        view, seat = self.client.view, self.client.seat
        return seat and (seat.sitting_out or view.paused or self.is_broke())

    def is_broke(self):
        view, seat = self.client.view, self.client.seat
        if not (seat and view.settings.stakes) or seat.ready or view.phase != "betting":
            return False
        return seat.player.stack_tenths < view.settings.stakes.min_bet * 10

    async def get_back_in(self):
        view, seat = self.client.view, self.client.seat
        if view and view.paused and view.host == self.client.player_id:
            await self.client.pause(False)
        elif seat and seat.sitting_out:
            await self.client.sit_out(False)
        elif self.is_broke() and not view.settings.stakes.rebuys:
            await self.attempt(self.create)
        else:
            await self.client.rebuy()

    async def give_order(self):
        client, random = self.client, self._random
        other = random.choice(self._everyone).name
        orders = {
            lambda: client.set_bots(random.randrange(6)): 6,
            lambda: client.pause(): 2,
            lambda: client.set_minimum(random.choice([1, 5, 10, 40])): 2,
            lambda: client.hand_over(other): 2,
            lambda: client.mute(other, random.random() < 0.5): 1,
            lambda: client.kick(other): 0.7,
            lambda: client.close_table(): 0.5,
        }
        await random.choices(list(orders), list(orders.values()))[0]()


def _must_make_sense(message):
    if isinstance(message, Status):
        assert not isinstance(message.error, ProtocolError), str(message.error)
