import random

from holecard_common.guest_codes import new_guest_code, read_guest_code


def test_every_place_uses_the_whole_alphabet_and_each_code_reads_back():
    codes = [new_guest_code(random.Random(seed).randbytes) for seed in range(500)]
    assert [len(set(place)) for place in zip(*codes, strict=True)].count(27) == 12
    assert all(read_guest_code(code.lower().replace("-", " ")) == code for code in codes)


def test_a_code_with_one_slip_is_not_a_name_and_a_name_is_not_a_code():
    for typed in ("K7QM-3XWD-9FH", "K7QM-3XWD-9FHTT", "K7QM-3XWD-9FHO", "Ｋ７ＱＭ－3XWD–9FHT"):
        assert read_guest_code(typed)
    for name in ("", "Anna-Beth-Kate", "Schmidt 1985", "Krzysztof Brzk", "0123456789abcdef" * 2):
        assert read_guest_code(name) is None
