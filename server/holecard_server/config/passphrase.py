"""The passphrase of `holecard host`: four words that are easy to say, spell and type."""

import re
import secrets

# With 256 words there are four billion passphrases, and an address has 20 guesses a minute.
WORDS = """
acorn actor agent album amber angel ankle apple apron arrow atlas attic bacon badge bagel baker
banjo barn basil beach bean bell bench bike bird black blue boat bone book boot bread
brick broom brush bunny cabin cake camel camp candy canoe cargo cave chair chalk chess chin
city clay cliff clock cloud clown coach coast coat cocoa coin comet coral cork corn crab
cream crow crown cube daisy dance desk dime dish dock doll door dove dream dress drum
duck dune eagle earth echo elbow empty fable farm fern ferry field film fish flag flame
flute foam fork frog frost fruit fudge gecko ghost giant gift glass globe glove goat gold
golf goose grape grass green happy harp hawk hazel hill hippo honey hook horse hotel house
igloo inch iron ivory jazz jeep jelly jewel judge juice kayak king kite kiwi koala lake
lamp lava lawn leaf lemon lily lime lion lucky lunch magic mango maple mask melon milk
mint moon moss moth motor mouse music nest noon north novel nurse oasis ocean olive onion
opera orbit otter oven paint palm panda paper park party pasta peach pearl piano pilot pine
pink pizza plant plum poem pond pony puppy queen quilt radio raft raven rice river robin
robot rock roof rope ruby salad salt sand scarf seal shark sheep shell ship silk skate
sled snail snow soap sock sofa soup spoon star stone storm sugar swan taco taxi tent
tiger toast torch tower train tree truck tulip tuna wagon water wheat wind wolf yarn zebra
""".split()  # noqa: SIM905


def make_passphrase() -> bytes:
    return "-".join(secrets.choice(WORDS) for _ in range(4)).encode()


def as_passphrase(typed: str) -> str:
    """A friend may have only heard it, so letter case and what is between the words don't count."""
    return "-".join(re.findall("[a-z]+", typed.lower()))
