"""Limits the guessing of passwords. Only the event loop calls it, so it needs no lock."""

import ipaddress
import math
import time
from collections.abc import Callable

from efir.kb.accounts import user_key

WINDOW_S = 15 * 60
PER_NAME = 5  # from one address, so that a stranger elsewhere locks nobody out
PER_ADDRESS = 30  # a whole newsroom may share one
MOST_COUNTS = 10_000  # a few megabytes; beyond it the stalest is forgotten

_Key = tuple[str, str | None]  # a network, and a name or all names


class Attempts:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: dict[_Key, list[float]] = {}

    def begin(self, name: str, address: str) -> int:
        """Returns the seconds to wait, or 0 and counts a failure in advance, so that parallel attempts count too."""
        now = self._clock()
        keys = _keys(name, address)
        recent = [[at for at in self._failures.get(key, []) if at + WINDOW_S > now] for key in keys]
        if full := [times for times, most in zip(recent, (PER_NAME, PER_ADDRESS), strict=True) if len(times) >= most]:
            return math.ceil(max(times[0] for times in full) + WINDOW_S - now)
        for key, times in zip(keys, recent, strict=True):
            self._failures.pop(key, None)  # moves it to the end
            self._failures[key] = [*times, now]
        while len(self._failures) > MOST_COUNTS:
            del self._failures[next(iter(self._failures))]
        return 0

    def succeed(self, name: str, address: str) -> None:
        """Takes back only this attempt from the address, or one's own login would pay for guesses at others'."""
        of_name, of_address = _keys(name, address)
        self._failures.pop(of_name, None)
        if times := self._failures.get(of_address):
            times.pop()


def _keys(name: str, address: str) -> tuple[_Key, _Key]:
    network = _network(address)
    return (network, user_key(name)), (network, None)


def _network(address: str) -> str:
    """One IPv6 machine can use every address of its /64."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
