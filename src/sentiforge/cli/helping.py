"""What `--help` prints: options under their headings, then examples."""

from typing import Any

from typer.core import TyperArgument, TyperCommand

# In this order they run in one folder, as the tests do.
EXAMPLES = {
    "build": (
        "build-benchmark negation --edition 2",
        "build-benchmark trends --demo --sizes 100",
    ),
    "run": (
        "sentiforge run artifacts/negation --model lexicon:vader --out runs/vader.jsonl",
        "sentiforge run artifacts/negation --model baseline:random --out runs/guess.jsonl",
    ),
    "score": ("sentiforge score artifacts/negation runs/vader.jsonl",),
    "compare": ("sentiforge compare artifacts/negation runs --format latex",),
    "report": ("sentiforge report artifacts/negation runs --out report.html",),
    "export": ("sentiforge export artifacts/negation --to jsonl --out prompts",),
    "validate": ("sentiforge validate artifacts/trends",),
    "show": ("sentiforge show artifacts/trends",),
    "import": ("sentiforge import text-analytics --recompute",),
    "publish": ("sentiforge publish artifacts/negation my-org/negation --tag v1 --dry-run",),
    "submit": ("sentiforge submit artifacts/negation runs/vader.jsonl --to ./board",),
    "leaderboard": ("sentiforge leaderboard artifacts/negation ./board --out site",),
    "amend": ("sentiforge amend artifacts/trends fixes.csv --out corrected",),
    "diff": ("sentiforge diff artifacts/trends corrected",),
}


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
            formatter.write("".join(f"  {line}\n" for line in EXAMPLES[self.name or ""]))


def _name(argument: TyperArgument) -> str:
    return argument.metavar or (argument.name or "").upper()
