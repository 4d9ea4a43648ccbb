"""A cluster has one lobby: its chat, and who is online."""

from holecard_client import replies
from tests.support import until


async def test_people_see_and_hear_each_other_across_nodes(nodes):
    one, two = await nodes.start(), await nodes.start()
    ana, ben = await nodes.player(one, "Ana"), await nodes.player(two, "Ben")
    await ana.hear_lobby()
    await ben.hear_lobby()

    async def online(client, *names):
        return tuple(each.name for each in (await client.people()).people) == names

    await until(lambda: online(ana, "Ana", "Ben"))
    await until(lambda: online(ben, "Ana", "Ben"))
    await ana.say_in_lobby("one")
    await until(lambda: ben.of(replies.Chat))
    await ben.say_in_lobby("two")
    await until(lambda: ana.of(replies.Chat)[1:])
    await ben.close()
    await until(lambda: online(ana, "Ana"))
    for client in (ana, ben):
        assert [(c.name, c.text) for c in client.of(replies.Chat)] == [
            ("Ana", "one"),
            ("Ben", "two"),
        ]
