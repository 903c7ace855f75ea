"""Text that is made in forked processes is the text that one process makes."""

import os
import signal

import pytest

from simcli import system
from simcli.parallel import forked

ITEMS = [(number, b"x" * (number % 7 * 100)) for number in range(40)]
EXPECTED = b"".join(b"%d:%b;" % item for item in ITEMS)


def spelt(number, text):
    yield from (b"%d:" % number, text, b";")


def test_the_work_is_shared_and_comes_back_in_order():
    assert b"".join(forked.chunks_of(spelt, ITEMS, 3)) == EXPECTED
    processes = set(forked.chunks_of(lambda *_: [b"%d" % os.getpid()], ITEMS, 3))
    assert len(processes) == 3 and b"%d" % os.getpid() not in processes


def test_the_parent_does_the_share_of_a_child_that_is_killed():
    parent = os.getpid()

    def fatal(number, text):
        if number == 11 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return spelt(number, text)

    assert b"".join(forked.chunks_of(fatal, ITEMS, 2)) == EXPECTED


@pytest.mark.parametrize(("module", "name", "value"), [(forked, "_ROOM", 300), (system, "CAN_FORK", False)])
def test_without_room_or_without_forking(module, name, value, monkeypatch):
    monkeypatch.setattr(module, name, value)
    assert b"".join(forked.chunks_of(spelt, ITEMS, 2)) == EXPECTED


def test_an_error_in_the_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(forked.chunks_of(lambda number, _: [b"%d" % (1 // (number - 5))], ITEMS, 2))


def test_no_child_outlives_a_reader_that_stops_early():
    chunks = forked.chunks_of(lambda *_: [b"%d" % os.getpid()], ITEMS, 2)
    children = [int(next(chunks)) for _ in range(2)]
    chunks.close()
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)
