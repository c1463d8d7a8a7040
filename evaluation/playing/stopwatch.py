"""A clock that stands still while Numba compiles or loads code, whoever's code that is."""

import time

from numba.core import event


class Stopwatch(event.Listener):
    def __init__(self) -> None:
        self.depth, self.paused = 0, 0.0

    def now(self) -> float:
        return time.perf_counter() - self.paused

    def on_start(self, _: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.stopped_at = self.now()

    def on_end(self, _: event.Event) -> None:
        if self.depth == 1:
            self.paused = time.perf_counter() - self.stopped_at
        self.depth = max(self.depth - 1, 0)


STOPWATCH = Stopwatch()
event.register("numba:compiler_lock", STOPWATCH)
