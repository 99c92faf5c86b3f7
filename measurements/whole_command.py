"""What one Python command costs, from its start to its exit. Needs Linux or macOS."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_bytes: int

    def __str__(self):
        return f"{self.wall:.1f} s, {self.cpu:.1f} CPU s, peak {self.peak_bytes / 1e6:,.0f} MB"


def measure(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            output.seek(0)
            sys.exit(f"{module} failed:\n{output.read().decode(errors='replace')[-3000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit)
