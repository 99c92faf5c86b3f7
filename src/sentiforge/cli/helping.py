"""What `--help` prints: options under their headings, then examples."""

from importlib.resources import files
from typing import Any

from typer.core import TyperArgument, TyperCommand


def examples() -> list[tuple[str, str]]:
    """Each command's name and example. In this order they run in one folder, as the tests do."""
    # Not through `sentiforge.templates`, which would import Jinja.
    lines = (files("sentiforge") / "templates/examples.txt").read_text("utf-8").splitlines()
    return [(x.replace("build-benchmark", "sentiforge build").split()[1], x) for x in lines]


class Command(TyperCommand):
    """Plain text, since Typer's boxes put a type beside switches and break examples in two."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [x for x in self.params if isinstance(x, TyperArgument)]
        return ["[OPTIONS]", *map(_name, arguments)]

    def sections(self, ctx: Any) -> dict[str, list[tuple[str, str]]]:
        """Each heading's arguments or options, with what they mean."""
        found: dict[str, list[tuple[str, str]]] = {}
        for each in self.get_params(ctx):
            if isinstance(each, TyperArgument):
                found.setdefault("Arguments", []).append((_name(each), each.help or ""))
            elif record := each.get_help_record(ctx):
                panel = getattr(each, "rich_help_panel", None)
                found.setdefault(f"Options for {panel}" if panel else "Options", []).append(record)
        return found

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for heading, records in self.sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl(records)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Examples"):
            formatter.write(
                "".join(f"  {line}\n" for name, line in examples() if name == self.name)
            )


def _name(argument: TyperArgument) -> str:
    return argument.metavar or (argument.name or "").upper()
