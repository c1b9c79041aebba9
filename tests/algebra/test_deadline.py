"""The limits stop any code, in any thread, and leave nothing behind."""

import contextlib
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

from exactprob import Population, set_time_limit
from exactprob.algebra import deadline
from exactprob.algebra.runtime import watchdog


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(deadline, "_SECONDS_TO_NOTICE", 0.0)
    monkeypatch.setattr(watchdog, "_TICK", 0.001)


def spin(seconds=600.0):
    """Never looks at the deadline, and takes every error to mean "try again"."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        try:
            sum(k for k in range(100))
        except Exception:
            continue


def within(work, seconds=0.02):
    with deadline.limited(seconds):
        return work()


def test_sympy_is_stopped():
    with pytest.raises(deadline.OutOfTime, match=r"time limit of 0\.02 s"):
        within(lambda: sympy.expand(sum(sympy.symbols("x:12")) ** 12))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_arithmetic_on_long_integers_is_stopped_where_it_stands():
    first, second = (1 << 8_000_000) - 1, (1 << 4_000_000) - 3
    found = []
    with pytest.raises(deadline.OutOfTime):
        within(lambda: spin(0.3) or found.extend(map(divmod, [first], [second])), 0.5)
    assert not found


def test_only_the_thread_that_is_late_is_stopped():
    with ThreadPoolExecutor(2) as pool:
        late, timely = pool.submit(within, spin), pool.submit(within, lambda: spin(0.2), 600)
        assert isinstance(late.exception(), deadline.OutOfTime)
        assert timely.exception() is None


def test_an_outer_block_goes_on_after_an_inner_one_is_stopped():
    with deadline.limited(600):
        with pytest.raises(deadline.OutOfTime):
            within(spin)
        spin(0.05)
        assert deadline.remaining() > 0


def test_no_interrupt_comes_after_its_block():
    for k in range(150):
        with contextlib.suppress(deadline.OutOfTime), deadline.limited(1e-9), deadline.limited():
            spin(k / 20_000)
        spin(0.001)
    assert deadline.remaining() == 30


def test_whoever_reads_a_generator_is_not_interrupted_by_its_clock():
    def items():
        with deadline.limited(1e-9):
            yield 1

    assert [spin(0.05) or item for item in items()] == [1]


def test_an_import_is_left_to_finish(tmp_path, monkeypatch):
    slow = "import time\nend = time.monotonic() + 0.1\nwhile time.monotonic() < end: pass\n"
    (tmp_path / "slow_to_load.py").write_text(slow)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(deadline.OutOfTime):
        within(lambda: (__import__("slow_to_load"), spin()))
    assert sys.modules.pop("slow_to_load")


def test_a_whole_question_has_a_moment_left_once_its_stages_are_stopped(monkeypatch):
    monkeypatch.setattr(deadline, "_SECONDS_TO_FINISH", 600)
    with set_time_limit(0.3), deadline.whole_question(), deadline.whole_question():
        with pytest.raises(deadline.OutOfTime):
            within(spin, 600)
        assert within(deadline.remaining, 600) > 500


def test_work_that_fills_the_memory_is_stopped(monkeypatch):
    monkeypatch.setattr(deadline, "MOST_MEMORY", 0)
    monkeypatch.setattr(deadline, "_LEAST_ROOM", 20_000_000)
    with pytest.raises(deadline.OutOfTime, match="memory limit"):
        within(lambda: [b"x" * (10_000 + k) for k in range(40_000) if not spin(1e-5)], 600)
    assert Population("X ~ Die(6)").E("2 X") == 7


def test_a_with_block_sets_the_limit_for_its_own_thread():
    def change():
        while not done.is_set():
            with set_time_limit(5):
                assert deadline.remaining() == 5

    done = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        changing = [pool.submit(change) for _ in range(2)]
        end = time.monotonic() + 0.2
        seen = {deadline.remaining() for _ in iter(lambda: time.monotonic() < end, False)}
        done.set()
    assert [each.exception() for each in changing] == [None, None]
    assert seen == {30} == {deadline.remaining()}


def test_a_bare_call_sets_the_limit_for_every_thread():
    try:
        set_time_limit(7)
        with ThreadPoolExecutor(1) as pool, set_time_limit(9):
            assert (pool.submit(deadline.remaining).result(), deadline.remaining()) == (7, 9)
    finally:
        set_time_limit(30)


def test_questions_are_answered_where_no_thread_can_start():
    script = (
        "import threading\n"
        "def refuse(thread): raise RuntimeError('cannot start a new thread')\n"
        "threading.Thread.start = refuse\n"
        "import sympy\n"
        "from exactprob.algebra import reals\n"
        "from exactprob.algebra.runtime import worker\n"
        "x = sympy.Symbol('x')\n"
        "print(worker.call(abs, -1), reals.find_point([x**2 + sympy.Symbol('y')**2 < x - 1]))\n"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1 None\n", "")
