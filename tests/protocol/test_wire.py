import msgpack
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holecard_protocol import wire
from holecard_protocol.errors import Refusal
from holecard_protocol.events import EVENTS, Event, Moved
from holecard_protocol.framing import frame, unframe
from holecard_protocol.replies import REPLIES
from holecard_protocol.requests import REQUESTS, Bet, Create, Ping
from holecard_protocol.rules import Rules
from holecard_protocol.table import Stakes, TableSettings


def line(fields):
    return frame(msgpack.packb(fields))[:-1]


def read_request(data):
    return wire.to_request(data, nesting=8)


def test_the_escapes_are_the_documented_ones():
    assert frame(b"a\n\xc1\x02") == b"a\xc1\x02\xc1\x01\x02\n"


@given(st.lists(st.sampled_from([0x0A, 0xC1, 1, 2, 65])).map(bytes) | st.binary())
def test_any_bytes_travel_as_one_line(data):
    body, newline, rest = frame(data).partition(b"\n")
    assert (unframe(body), newline, rest) == (data, b"\n", b"")


def test_a_message_is_a_plain_map():
    moved = Moved(1, 0, "hit", ("As",), seq=10)
    fields = {"type": "moved", "seq": 10, "seat": 1, "hand": 0, "action": "hit", "cards": ["As"]}
    assert msgpack.unpackb(unframe(wire.encode(moved)[:-1])) == fields
    assert wire.from_server(line(fields)) == moved


def test_unknown_keys_are_ignored():
    assert read_request(line({"type": "ping", "id": "a", "new": {"x": [1]}})) == Ping(id="a")


def test_a_client_counts_unknown_events_and_skips_other_unknown_types():
    assert wire.from_server(line({"type": "fireworks", "seq": 7})) == Event(seq=7)
    assert wire.from_server(line({"type": "fireworks"})) is None


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "bad_message"),
        (b'{"type": "ping"}', "bad_message"),
        (line([1]), "bad_message"),
        (line({"type": 3}), "bad_message"),
        (line({"type": "ping"}) + b"\x00", "bad_message"),
        (line({"type": "bet", "decision": 1}), "bad_message"),
        (line({"type": "bet", "decision": 1, "amount": True}), "bad_message"),
        (line({"type": "bet", "decision": 1, "amount": 2.5}), "bad_message"),
        (line({"type": "fold"}), "unknown_type"),
        (line({"type": "ping", "x": [[[[[[[[1]]]]]]]]}), "over_limit"),
        (b"\x91" * 4000, "bad_message"),
        (b"\xdd\xff\xff\xff\xff", "bad_message"),
    ],
)
def test_a_wrong_request_is_refused(data, code):
    with pytest.raises(Refusal) as refused:
        read_request(data)
    assert refused.value.code == code


_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=5)
    | st.binary(max_size=5)
    | st.builds(msgpack.ExtType, st.integers(0, 9), st.binary(max_size=4)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(max_size=3) | st.binary(max_size=2) | st.integers(0, 3), inner)
    ),
    max_leaves=4,
)


@st.composite
def _lookalikes(draw):
    kind = draw(st.sampled_from([*REQUESTS, *EVENTS, *REPLIES]))
    keys = st.sampled_from([*kind.__struct_fields__, b"type"])
    return line({**draw(st.dictionaries(keys, _values)), "type": kind.__struct_config__.tag})


@st.composite
def _mutants(draw):
    data = bytearray(wire.encode(Bet(3, 25, id=7))[:-1])
    for _ in range(draw(st.integers(1, 3))):
        data[draw(st.integers(0, len(data) - 1))] = draw(st.integers(0, 255))
    return bytes(data)


@settings(max_examples=600)
@given(_lookalikes() | _mutants() | st.binary(max_size=40))
def test_fuzzed_lines_are_messages_or_refusals_that_can_be_sent(data):
    for read in (read_request, wire.from_server):
        try:
            message = read(data)
        except Refusal as refusal:
            assert len(wire.encode(refusal.reply(wire.request_id(data)))) < 2000
        else:
            assert message is None or isinstance(message, msgspec.Struct)


@settings(max_examples=300)
@given(_lookalikes() | _mutants())
def test_a_request_reads_as_its_plain_map_would(data):
    try:
        fields = wire.unpack(data)
        expected = msgspec.convert(fields, wire.by_tag(REQUESTS)[fields["type"]])
    except (Refusal, msgspec.ValidationError, KeyError, TypeError):
        return
    assert repr(wire.to_request(data, nesting=100)) == repr(expected)


def test_the_packed_bytes_are_those_of_the_plain_map():
    """A house table's key is a hash of them, and is stored."""
    for message in (
        Create("é", TableSettings(stakes=Stakes(min_bet=10**12)), {"x": [-1, 0.5]}),
        Rules(),
    ):
        assert wire.encode(message) == frame(msgpack.packb(msgspec.to_builtins(message)))
