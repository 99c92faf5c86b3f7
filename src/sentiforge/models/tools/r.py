"""`r:NAME`: an R package, through `bridge.R`."""

import shutil
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from sentiforge.core.errors import UsageError
from sentiforge.models.base import Request
from sentiforge.models.options import RunOptions
from sentiforge.models.tools.base import BatchError, Tool
from sentiforge.models.tools.outputs import NoAnswer
from sentiforge.models.tools.process import ProgramError, run_program
from sentiforge.records import Row

BRIDGE = Path(__file__).with_name("bridge.R")
NAMES = (
    "syuzhet/syuzhet",
    "syuzhet/afinn",
    "syuzhet/bing",
    "sentimentr",
    "meanr",
    "vader",
    "SentimentAnalysis",
    "RSentiment",
)


class RTool(Tool):
    takes = ("batch_size", "timeout")
    batch_size = 2000  # R and a package take seconds to start

    def __init__(self, name: str, options: RunOptions) -> None:
        super().__init__(name, options)
        if name not in NAMES:
            raise UsageError(f"r: takes one of {', '.join(NAMES)}, not {name!r}")
        self.package, _, self.method = name.partition("/")
        wanted = f'"{self.package}"'
        if self.package == "SentimentAnalysis":  # it fails without the stemmer
            wanted = f'c({wanted}, "SnowballC")'
        self.install = f"`install.packages({wanted})` in R"
        if shutil.which("Rscript") is None:
            raise UsageError(
                f"r:{name} needs Rscript, which is not on the PATH",
                remedy=f"Run `conda install -c conda-forge r-base`, then {self.install}",
            )

    def settings(self) -> Row:
        return {"package": self.package, "version": self._version}

    def read(self, requests: Sequence[Request]) -> list[float | NoAnswer | None]:
        self.settings()  # stops the run if the package is missing
        # An R string cannot hold NUL.
        texts = [r.item["text"].replace("\0", " ").encode(errors="replace") for r in requests]
        header = struct.pack(f"<{len(texts) + 1}i", len(texts), *map(len, texts))
        try:
            lines = self._call(header + b"".join(texts))
        except ProgramError as error:  # the bridge has already caught any one text's error
            raise BatchError(f"R stopped with {error}") from error
        return [_read_line(line) for line in lines]

    @cached_property
    def _version(self) -> str:
        try:
            version = "".join(self._call(None))
        except (ProgramError, BatchError) as error:
            raise UsageError(f"Rscript does not work: {error}", remedy="Reinstall R") from error
        if not version:
            raise UsageError(
                f"The R package {self.package} is not installed", remedy=f"Run {self.install}"
            )
        return version

    def _call(self, texts: bytes | None) -> list[str]:
        with TemporaryDirectory() as folder:
            source, output = Path(folder, "texts"), Path(folder, "scores")
            arguments = ["Rscript", str(BRIDGE), self.package, self.method or "none", str(output)]
            if texts is not None:
                source.write_bytes(texts)
                arguments.append(str(source))
            run_program(arguments, self.options.timeout)
            return [line.decode(errors="replace") for line in output.read_bytes().splitlines()]


def _read_line(line: str) -> float | NoAnswer | None:
    if line.startswith("!"):
        return NoAnswer(f"The tool crashed:{line[1:300]}")
    return None if line == "NA" else float(line)
