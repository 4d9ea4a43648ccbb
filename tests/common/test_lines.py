import io
import json
import os
import tracemalloc

import pytest

from holecard_common.lines import MAX_LINE_BYTES, json_lines, read_secret
from holecard_protocol.options import OptionError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


class Pipe(io.RawIOBase):
    """Hands over one piece at each read, and cannot seek."""

    def __init__(self, pieces):
        self._pieces = iter(pieces)

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = next(self._pieces, b"")
        buffer[: len(piece)] = piece
        return len(piece)


def piped(data, size):
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    return list(json_lines(io.BufferedReader(Pipe(pieces))))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [3, 7, 4096])
def test_any_encoding_through_a_pipe_in_any_pieces(encoding, ending, size):
    text = ending.join(['{"name": "Ana"}', "", '{"name": "Zoë’s"}', '{"n": 1}'])
    assert [line[:2] for line in piped(text.encode(encoding), size)] == [
        (1, {"name": "Ana"}),
        (3, {"name": "Zoë’s"}),
        (4, {"n": 1}),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = f'{{"name": "{"a" * 1000}"}}\n' * 300 + '{"name": "Zoë"}\n'
    *_, last = json_lines(io.BytesIO(text.encode(encoding)))
    assert last.fields == {"name": "Zoë"}


def test_zeros_that_a_crash_left_at_the_start_of_a_block_change_no_encoding():
    pieces = [b'{"a": 1}\n', bytes(500) + b'{"a": 2}\n', '{"a": "♠"}'.encode()]
    lines = json_lines(io.BufferedReader(Pipe(pieces)))
    assert [line.fields for line in lines] == [{"a": 1}, {"a": 2}, {"a": "♠"}]


def test_zeros_at_the_very_start_are_no_encoding():
    assert next(json_lines(io.BytesIO(bytes(9) + b'{"a": 1}\n'))).fields == {"a": 1}


def test_what_a_crash_leaves_costs_one_line():
    data = b'{"a": 1}\n{"a": -\n' + b"\0" * 500 + '{"a": "♠"}\n{"a" 1}\n[1]'.encode()
    first, cut, padded, wrong, array = json_lines(io.BytesIO(data))
    assert (first.fields, cut.cut_off, padded.fields) == ({"a": 1}, True, {"a": "♠"})
    assert not wrong.cut_off and "column 6" in wrong.fault
    assert "not one JSON object" in array.fault


OBJECTS = [{"a": [1, {"b": "x,]"}], "c": {}}, {"a": "// kept"}]
LINES = list(map(json.dumps, OBJECTS))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(["```json", "// exported", "# by Ana", *LINES, "```"]),
        "\n".join(line[:-1] + ", }," for line in LINES),
        "[\n" + ",\n".join(LINES) + "\n]",
        json.dumps(OBJECTS, indent=2),
        "\n".join(json.dumps(each, indent="\t") for each in OBJECTS),
    ],
    ids=["remarks", "commas", "list", "indented list", "indented"],
)
def test_lines_as_other_tools_leave_them(text):
    assert [line.fields for line in json_lines(io.BytesIO(text.encode()))] == OBJECTS


@pytest.mark.parametrize(
    "stray", ["{", "[", "]", '{\n "a": 1,', "{\n" + ' "a": 1,\n' * 200_000], ids=range(5)
)
def test_a_stray_bracket_is_one_fault_and_hides_no_line(stray):
    lines = list(json_lines(io.BytesIO("\n".join([stray, *LINES]).encode())))
    assert [line.number for line in lines if line.fault] == [1]
    assert [line.fields for line in lines if line.fields] == OBJECTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_limit_is_exact(encoding):
    longest = "{}".ljust(MAX_LINE_BYTES)
    data = f"{longest}\r\n{longest} \r\n{{}}".encode(encoding)
    assert [line.fields for line in json_lines(io.BytesIO(data))] == [{}, None, {}]


def test_a_huge_line_is_refused_at_once_and_never_held():
    pieces = iter([b"{ }\n", *[b"x" * 8192] * 2000, b"\n{}\n"])
    lines = json_lines(io.BufferedReader(Pipe(pieces)))
    assert next(lines).fields == {}
    tracemalloc.start()
    try:
        assert "1 MiB" in next(lines).fault
        assert pieces.__length_hint__() > 1800
        assert list(lines) == [(3, {}, None, False)]
        assert tracemalloc.get_traced_memory()[1] < 5 * MAX_LINE_BYTES
    finally:
        tracemalloc.stop()


def test_a_line_is_given_before_its_pipe_closes():
    source, sink = os.pipe()
    with open(source, "rb") as reader, open(sink, "wb", 0) as writer:
        writer.write(b'{"name": "Ana"}\n')
        assert next(json_lines(reader)).fields == {"name": "Ana"}


def test_a_secret_is_a_files_first_line(tmp_path):
    path = tmp_path / "password"
    for password in ("open sesame", "BMW", "GIF89a", "sésame"):
        path.write_bytes(f"{password} \r\nmore".encode())
        assert read_secret(path) == password
    path.write_bytes(bytes(40))
    with pytest.raises(OptionError, match="UTF-8"):
        read_secret(path)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("password", ["ÿ", "café", "\x1b[1mé", "a “café”", "1234"])
def test_a_secret_in_any_encoding(tmp_path, password, encoding):
    (tmp_path / "password").write_bytes(password.encode(encoding))
    assert read_secret(tmp_path / "password") == password


def test_a_stray_byte_after_utf16_costs_no_line():
    first, *_ = json_lines(io.BytesIO('{"a": "♠"}\r\n'.encode("utf-16") + b"\n"))
    assert first.fields == {"a": "♠"}


def test_utf8_may_be_added_to_a_file_in_windows_1252():
    line = '{"name": "Zoë"}\n'
    lines = json_lines(io.BytesIO(line.encode("cp1252") + line.encode()))
    assert [line.fields for line in lines] == [{"name": "Zoë"}] * 2
