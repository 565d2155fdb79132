"""Feeds our parsers random input, and long runs of one pattern to see whether their time grows faster than those."""

import argparse
import random
import signal
import sys
import time
import traceback

from tests.fuzz.targets import TARGETS

SHORT, TIMES = 8_000, 8
_NOTICEABLE_SECONDS = 0.05
_HANG_SECONDS = 5


class Hung(BaseException):
    pass


def failure(target, text):
    try:
        target.check(text)
    except Exception as error:
        return f"{type(error).__name__} in {traceback.extract_tb(error.__traceback__)[-1].line}"
    return None


def shrunk(target, pieces):
    for at in reversed(range(len(pieces))):
        if failure(target, "".join(fewer := pieces[:at] + pieces[at + 1 :])):
            pieces = fewer
    return "".join(pieces)


def seconds_for(target, text):
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
    start = time.process_time()
    try:
        target.check(text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start


def growth(target, before, unit, after):
    """A finding, if eight times the input takes more than twenty times as long, twice over."""
    short, long = (before + unit * (size // len(unit)) + after for size in (SHORT, SHORT * TIMES))
    try:
        for _ in range(2):
            small, large = seconds_for(target, short), seconds_for(target, long)
            if large < max(_NOTICEABLE_SECONDS, 2.5 * TIMES * small):
                return None
    except Hung:
        return f"more than {_HANG_SECONDS} s"
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:100]
    return f"{small:.3f} s grew to {large:.3f} s"


def fuzz(target, chance, seconds):
    found, inputs, patterns = {}, 0, 0
    end = time.monotonic() + seconds / 3
    while time.monotonic() < end:
        (before, after), inputs = chance.choice(target.frames), inputs + 1
        pieces = [before, *chance.choices(target.pieces, k=chance.randrange(1, 25)), after]
        if (what := failure(target, "".join(pieces))) and what not in found.values():
            found[repr(shrunk(target, pieces))] = what
    end = time.monotonic() + seconds * 2 / 3
    while time.monotonic() < end:
        (before, after), patterns = chance.choice(target.frames), patterns + 1
        unit = "".join(chance.choices(target.pieces, k=chance.randrange(1, 4)))
        if what := growth(target, before, unit, after):
            found[f"{before!r} + {unit!r} * n + {after!r}"] = what
    return found, inputs, patterns


def main():
    def interrupt(*_):
        raise Hung

    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--only", choices=TARGETS, action="append")
    parser.add_argument("--seconds", type=float, default=30, help="for each parser")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options, has_found = parser.parse_args(), False
    signal.signal(signal.SIGVTALRM, interrupt)
    for name in options.only or TARGETS:
        found, inputs, patterns = fuzz(TARGETS[name], random.Random(options.seed), options.seconds)
        print(f"{name}, seed {options.seed}: {inputs} inputs, {patterns} patterns, {len(found)} findings", flush=True)
        for text, what in found.items():
            print(f"  {text}: {what}", flush=True)
        has_found |= bool(found)
    return has_found


if __name__ == "__main__":
    sys.exit(main())
