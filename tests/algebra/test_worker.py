"""The worker answers, is killed at the time limit, and ends with its parent."""

import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

from exactprob.algebra import deadline, numbers
from exactprob.algebra.calculus import last_resort
from exactprob.algebra.runtime import worker
from exactprob.errors import ParseError, Undecided


def test_results_and_errors_come_back():
    assert worker.call(math.comb, 5, 2) == 10
    assert worker.call(os.getpid) == worker.call(os.getpid) != os.getpid()
    with pytest.raises(ParseError, match="exact value is unknown"):
        worker.call(numbers.from_float, math.e)
    with pytest.raises(Undecided, match="ValueError"):
        worker.call(math.sqrt, -1)
    with pytest.raises(Undecided, match="ended"):
        worker.call(os._exit, 1)


def test_a_call_in_a_thread_is_stopped_and_the_next_one_works():
    def stuck():
        with deadline.limited(0.3):
            worker.call(time.sleep, 600)

    with ThreadPoolExecutor(2) as pool:
        stopped, answered = pool.submit(stuck), pool.submit(worker.call, abs, -3)
        assert isinstance(stopped.exception(), deadline.OutOfTime)
        assert answered.result() == 3
    assert worker.call(abs, -4) == 4


def test_a_script_needs_no_main_guard_and_a_busy_worker_ends_with_it(tmp_path):
    # The worker inherits the script's stderr, so that pipe closes only once both have ended.
    script = tmp_path / "script.py"
    script.write_text(
        "import os, subprocess, threading, time\n"
        "from exactprob.algebra.runtime import worker\n"
        "subprocess.DEVNULL = None\n"
        "print(worker.call(abs, -1), flush=True)\n"
        "threading.Timer(0.2, os._exit, [0]).start()\n"
        "worker.call(time.sleep, 600)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_starting_up_is_not_counted_against_a_call(monkeypatch):
    monkeypatch.setattr(worker, "_idle", [])
    monkeypatch.setattr(worker, "_START", "import time; time.sleep(1); " + worker._START)
    assert worker.call(abs, -5, seconds=1) == 5


def test_a_search_that_is_stopped_does_not_say_that_there_is_no_closed_form(monkeypatch):
    monkeypatch.setattr(last_resort, "_SECONDS", 1e-6)
    x = sympy.Symbol("x")
    with pytest.raises(Undecided, match="stopped at its time limit"):
        last_resort.roots(sympy.exp(x) - x - 2, x)


def test_loading_the_libraries_is_not_charged_to_a_call():
    worker._stop_all()
    loaded = worker.call(eval, "list(__import__('sys').modules)")
    assert {"sympy", "flint", "z3"} <= set(loaded)
