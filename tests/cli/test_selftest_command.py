"""`ringmill selftest`."""

import ringmill
from commands import invoke
from ringmill import selftest
from support import command


def test_selftest_covers_every_back_end():
    count = len(ringmill.algorithms())
    expected = [
        f"{backend}: {what} passed"
        for backend in selftest.backends()
        for what in (f"{count} of {count} algorithms", "rings", "SWIFFT")
    ]
    assert command("selftest").stdout.splitlines() == expected


def test_selftest_fails_on_a_wrong_answer(monkeypatch):
    monkeypatch.setitem(selftest.known_answers(), "ees401ep1", "00")
    result = invoke(["selftest", "ees401ep1"])
    assert result.exit_code == 1
    assert "ees401ep1 FAILED" in result.stdout


def test_selftest_fails_on_a_wrong_ring(monkeypatch):
    monkeypatch.setattr(ringmill.Ring, "inverse", lambda self, a: a)
    assert "the inverse is wrong" in selftest.check_rings(selftest.backends()[0])


def test_an_unknown_device_exits_with_2_and_no_traceback():
    errors = command("selftest", "--device", "tpu", status=2).stderr
    assert "expected auto, cpu, cuda or cuda:N" in errors
    assert "Traceback" not in errors
