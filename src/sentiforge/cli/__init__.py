"""The command line: the only code that prints or exits."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from sentiforge.cli.flags import Command
from sentiforge.cli.publishing import leaderboard, publish, submit
from sentiforge.cli.releases import amend, build, diff, import_benchmark, show, validate
from sentiforge.cli.running import export, run
from sentiforge.cli.scoring import compare, report, score, summary
from sentiforge.core import __version__
from sentiforge.core.errors import SentiforgeError, UsageError

COMMANDS: dict[str, Callable[..., None]] = {
    "build": build,
    "run": run,
    "score": score,
    "compare": compare,
    "report": report,
    "summary": summary,
    "export": export,
    "validate": validate,
    "show": show,
    "import": import_benchmark,
    "publish": publish,
    "submit": submit,
    "leaderboard": leaderboard,
    "amend": amend,
    "diff": diff,
}
_SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
    "context_settings": {"max_content_width": 120},
}

app = typer.Typer(
    no_args_is_help=True, epilog="Each command's --help ends with examples.", **_SETTINGS
)
for name, command in COMMANDS.items():
    # Without `short_help`, the list of commands cuts a description to one line.
    app.command(name, cls=Command, short_help=command.__doc__)(command)

build_app = typer.Typer(**_SETTINGS)
build_app.command(cls=Command, context_settings=_SETTINGS["context_settings"])(build)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"sentiforge {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Build, validate and score sentiment benchmarks whose gold anyone can recompute."""


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)  # noqa: T201


def _run(application: typer.Typer, name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Releases are many small objects with no cycles; the default threshold rescans them often.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or exiting scans every object of torch, several times
    logger = logging.getLogger("sentiforge")
    logger.addHandler(_Stderr())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        application(prog_name=name)
    except SentiforgeError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free space."
        typer.echo(f"Error: {place}{error.strerror or error}. {remedy}", err=True)
        sys.exit(1)


def main() -> None:
    _run(app, "sentiforge")


def build_main() -> None:
    _run(build_app, "build-benchmark")
