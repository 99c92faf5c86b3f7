"""Time, peak memory and size of builds, each in a fresh process.

Usage: python measurements/build_speed.py SOURCES
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(*arguments):
    """Seconds, peak megabytes and megabytes written."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "sentiforge", "build", *arguments, "--out", out]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        written = sum(path.stat().st_size for path in Path(out).rglob("*") if path.is_file())
    return seconds, usage.ru_maxrss / 1024, written / 1e6


def compare(builds):
    """Print each build's figures, and its time as a multiple of the first one's."""
    first = None
    for name, arguments in builds.items():
        seconds, memory, written = measure(*arguments)
        first = first or seconds
        print(
            f"{name:32} {seconds:6.1f} s {seconds / first:5.1f}x "
            f"{memory:6.0f} MB peak {written:6.1f} MB on disk"
        )


if __name__ == "__main__":
    sources = ["--sources", sys.argv[1]]
    compare(
        {
            "aggregation": ["aggregation", *sources],
            "aggregation, 10x the samples": ["aggregation", *sources, "--samples", "30"],
            "trends": ["trends", *sources],
            "sentieval": ["sentieval", *sources],
            "negation": ["negation"],
        }
    )
