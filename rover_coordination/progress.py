"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time

LOG_INTERVAL = 5.0
COMPILING = "a first run compiles for a while"


class Progress:
    def __init__(self, total: int, unit: str) -> None:
        self._total, self._unit, self._shown = total, unit, time.monotonic()
        self._bar = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=total, unit=f" {unit}", leave=False, delay=0.3)

    def show(self, done: int, note: str = "") -> None:
        note = note if done else COMPILING
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(done - self._bar.n)
        elif time.monotonic() - self._shown >= LOG_INTERVAL:
            self._shown = time.monotonic()
            print(f"{done:,} of {self._total:,} {self._unit}  {note}".strip(), file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
