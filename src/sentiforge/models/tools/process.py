"""Runs another program on one batch, without a shell."""

import subprocess
from collections.abc import Sequence

from sentiforge.core.errors import UsageError
from sentiforge.models.tools.base import BatchError


class ProgramError(Exception):
    pass


def run_program(arguments: Sequence[str], timeout: float, stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(arguments, input=stdin, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired as error:
        raise BatchError(
            f"The tool took over {timeout:g} s on a batch. Raise --timeout or lower --batch-size"
        ) from error
    except OSError as error:
        raise UsageError(
            f"Cannot start {arguments[0]}: {error.strerror}",
            remedy="Name a program; put a script's interpreter before it",
        ) from error
    if done.returncode:
        last_lines = done.stderr.decode(errors="replace").strip().splitlines()[-2:]
        raise ProgramError(f"exit status {done.returncode}. {' '.join(last_lines)}")
    return done.stdout
