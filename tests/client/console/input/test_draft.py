from holecard_client.console.input.draft import MAX_CHARS, Draft


def test_a_line_keeps_the_number_of_its_first_key():
    draft = Draft()
    draft.type("h", None)
    draft.type("it", 7)
    assert (draft.text, draft.number) == ("hit", None)
    draft.edit("c-u")
    draft.type("h", 7)
    assert draft.number == 7


def test_a_paste_is_one_line_of_text():
    draft = Draft()
    draft.paste("h\r\n\x1b[31ms")
    assert (draft.text, draft.pasted) == ("h s", True)


def test_a_paste_into_a_typed_command_is_its_argument():
    draft = Draft()
    draft.type("/join ", None)
    draft.paste("K7QM")
    assert (draft.text, draft.pasted) == ("/join K7QM", False)


def test_a_line_set_aside_comes_back_without_a_number():
    draft = Draft()
    draft.type("h", 7)
    draft.set_aside()
    assert draft.text == ""
    draft.recall(1)
    assert (draft.text, draft.number) == ("h", None)


def test_looking_back_does_not_lose_the_line_being_typed():
    draft = Draft()
    draft.type("first", None)
    draft.set_aside()
    draft.type("second", None)
    draft.recall(1)
    assert draft.text == "first"
    draft.recall(-1)
    assert draft.text == "second"


def test_editing_in_the_middle():
    draft = Draft()
    draft.type("one twoo three", None)
    draft.edit("c-w")
    draft.edit("left")
    draft.edit("backspace")
    draft.edit("home")
    draft.edit("delete")
    assert draft.text == "ne two "


def test_a_line_has_a_limit():
    draft = Draft()
    draft.paste("x" * 100_000)
    draft.type("y", None)
    assert draft.text == "x" * MAX_CHARS
