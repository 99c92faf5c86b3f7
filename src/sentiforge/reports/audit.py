"""An audit's findings as sentences, tables and charts, for a terminal and for a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from sentiforge.core.findings import (
    MAX_CHARACTERS,
    MAX_MISREAD,
    MIN_CHANGE,
    MIN_ROWS,
    Findings,
    Miss,
    Size,
)
from sentiforge.core.text import escape_markdown, printable
from sentiforge.reports.charts import (
    GREY,
    TRUTH,
    Chart,
    Panel,
    svg_source,
    swatch_source,
    system_styles,
)
from sentiforge.reports.html import render_html
from sentiforge.reports.parts import Cell, Column, Fold, Grid, shade
from sentiforge.reports.rendering import Format, render_tables
from sentiforge.reports.table import TableCell, TableRow, TextTable
from sentiforge.templates import load_yaml

Rows = Sequence[Mapping[str, Any]]
METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1"}
PAGE_GROUPS, TERMINAL_GROUPS = 400, 20
"""The most periods or segments in a table."""
MAX_LABELS = 8
"""Only so many labels get tables and charts by period and segment."""
DARKEST_ERROR = 40


@dataclass(frozen=True, kw_only=True)
class Audited:
    name: str
    """Of the data."""
    decision: Sequence[str]
    findings: Findings
    rows: Rows
    true_shares: Rows
    pairs: Rows
    against_floor: Mapping[str, Mapping[str, Any]]
    floor_label: str
    floor_accuracy: float
    random_draw: bool

    @cached_property
    def _defined(self) -> dict[tuple[str | None, ...], Mapping[str, Any]]:
        # None stands for the truth, since a tool may have any name.
        systems = [*((x["system"], x) for x in self.rows), *((None, x) for x in self.true_shares)]
        return {
            (system, x["metric"], x["label"], x["by"], x["group"]): x
            for system, x in systems
            if x["value"] is not None
        }

    def row(
        self, tool: str | None, metric: str, label: str | None, by: str = "all", group: str = "all"
    ) -> Mapping[str, Any] | None:
        return self._defined.get((tool, metric, label, by, group))

    @property
    def exact(self) -> bool:
        """Whether every row has a label."""
        return self.findings.size.labelled == self.findings.size.rows

    @property
    def corrects(self) -> bool:
        return self.random_draw and not self.exact

    @property
    def telling(self) -> int:
        """How many labels say something of their own: one of two only mirrors the other."""
        count, tools = len(self.findings.labels), self.findings.tools.values()
        return 1 if count == 2 and not any(x.unanswered or x.outside for x in tools) else count


class Line(NamedTuple):
    """A finding, perhaps about a tool whose name starts it, and perhaps with a user's text."""

    tool: str
    words: str
    quote: str | None = None


class Part(NamedTuple):
    key: str
    lines: Sequence[Line] = ()
    grids: Sequence[Grid] = ()
    remarks: Sequence[str] = ()
    folds: Sequence[Fold] = ()
    """For the page only, as are the charts."""
    charts: Sequence[Chart] = ()


def audit_text(audit: Audited, style: Format = "table", width: int | None = None) -> str:
    """For a terminal, or as Markdown."""
    escape = escape_markdown if style == "markdown" else printable
    blocks = [escape(" ".join(audit.decision))]
    for part in _parts(audit, page=False):
        title = _words()["titles"][part.key]
        blocks.append(f"## {title}" if style == "markdown" else title.upper())
        lines = (" ".join(filter(None, (*x[:2], x.quote and f'"{x.quote}"'))) for x in part.lines)
        blocks.append("\n".join(f"- {escape(line)}" for line in lines))
        for grid in part.grids:
            blocks += [escape(grid.title), render_tables([_text_table(grid)], style, width=width)]
        blocks += map(escape, part.remarks)
    return "\n\n".join(filter(None, blocks))


def audit_page(audit: Audited) -> str:
    found, none = audit.findings, _words()["no_answer"]
    kinds = {(*key[:2], key[2] or none): n for key, n in found.misread_counts.items()}
    menus = [list(dict.fromkeys(key[at] for key in kinds)) for at in range(3)]
    return render_html(
        "audit/page.html.j2",
        ("page.css", "opening.css", "audit.css"),
        "page.js",
        audit=audit,
        words=_words(),
        size=_say("all_labelled" if audit.exact else "size", **found.size._asdict()),
        parts=list(_parts(audit, page=True)),
        menus=list(zip(("tool", "label", "answer"), menus, strict=True)),
        counts=[[*map(list.index, menus, key), n] for key, n in kinds.items()],
        max_misread=MAX_MISREAD,
        max_characters=MAX_CHARACTERS,
        svg_source=svg_source,
        swatch_source=swatch_source,
    )


def _words() -> Any:
    return load_yaml("audit/findings.yaml")


def _say(key: str, /, **values: object) -> str:
    return str(_words()[key].format(**values))


def _text_table(grid: Grid) -> TextTable:
    rows = [
        TableRow([name], [TableCell(f"{x.text} {x.note}".strip()) for x in cells])
        for name, cells in grid.rows.items()
    ]
    above = [x.title * bool(x.note) for x in grid.columns]
    columns = [x.note or x.title for x in grid.columns]
    return TextTable([grid.corner], columns, rows, above if any(above) else ())


def _parts(audit: Audited, *, page: bool) -> Iterator[Part]:
    found = audit.findings
    lines = [Line(tool, " ".join(_habits(audit, tool))) for tool in found.tools]
    yield Part("tools", lines + [Line("", _say("not_random"))] * (not audit.random_draw))
    yield _scores(audit)
    yield _whole_file(audit)
    for by, groups in found.groups.items():
        if len(groups) > 1:
            yield _breakdown(audit, by, page)
    if lines := list(_trouble(found)):
        note = _say("changes_note", points=MIN_CHANGE, rows=MIN_ROWS)
        yield Part("trouble", lines, remarks=[note] * bool(found.changes))


def _habits(audit: Audited, tool: str) -> Iterator[str]:
    own = audit.findings.tools[tool]
    if not own.misses:
        yield _say("flawless")
    # Beside its worst label, the one to watch if a quarter is missed, lest a rare label hide it.
    for at, miss in enumerate(own.misses):
        if not at or (miss.label == audit.findings.labels[0] and 4 * miss.missed >= miss.rows):
            yield "It " * bool(at) + _missed(miss)
    labels = audit.findings.labels[: audit.telling]
    rows = [x for label in labels if (x := audit.row(tool, "bias_points", label))]
    clear = [x for x in rows if x["low"] is not None and x["low"] * x["high"] > 0]
    clear.sort(key=lambda x: -round(abs(x["value"]), 9))
    errors = [
        _say("too_high" if x["value"] > 0 else "too_low", label=x["label"], points=abs(x["value"]))
        for x in clear[:2]
    ]
    if own.misses:
        yield _say("leans", errors=" and of ".join(errors)) if errors else _say("level")
    for key, count in (("outside", own.outside), ("unanswered", own.unanswered)):
        if count:
            yield _say(key, rows=count)


def _missed(miss: Miss) -> str:
    share = miss.missed / miss.rows
    amount = _words()["amounts"]["all" if share == 1 else "most" if share > 0.5 else "some"]
    return _say(
        "misses",
        amount=amount.format(share=f"{share:.0%}" if share >= 0.01 else "under 1%"),
        instead=_say("instead", answer=miss.answer) if miss.answer else _say("unusable"),
        **miss._asdict(),
    )


def _cell(row: Mapping[str, Any] | None, form: str, *, interval: bool = True) -> Cell:
    if row is None:
        return Cell("")
    shown = interval and row["low"] is not None
    span = f"({row['low']:{form}} to {row['high']:{form}})" if shown else ""
    return Cell(format(row["value"], form), round(row["value"], 4), span)


def _scores(audit: Audited) -> Part:
    tools, verdicts = list(audit.findings.tools), _words()["floor_verdicts"]
    rows = {}
    for tool in tools:
        better = audit.against_floor[tool]["better"]
        verdict = "level" if better is None else "beats" if better == tool else "loses"
        cells = [_cell(audit.row(tool, metric, None), ".3f") for metric in METRICS]
        rows[tool] = [*cells, Cell(verdicts[verdict])]
    # The commonest label's F1 is 2a / (1 + a), and that of every other true label is 0.
    accuracy, true = audit.floor_accuracy, [x for x in audit.true_shares if x["by"] == "all"]
    f1 = 2 * accuracy / (1 + accuracy) / sum(bool(x["value"]) for x in true)
    floor = [Cell(f"{accuracy:.3f}"), Cell(f"{f1:.3f}"), Cell("the floor")]
    rows[_say("floor", label=audit.floor_label)] = floor
    grid = Grid("", [*map(Column, METRICS.values()), Column("Against the floor")], rows, "Tool")
    pairs = [x for x in audit.pairs if x["metric"] in METRICS]
    real: dict[tuple[str, str], list[str]] = {}
    for x in filter(lambda x: x["better"], pairs):
        worse = x["other"] if x["better"] == x["system"] else x["system"]
        gap = _say("gap_size", metric=METRICS[x["metric"]], size=abs(x["value"]))
        real.setdefault((x["better"], worse), []).append(gap[0].lower() + gap[1:])
    gaps = [_say("gap", better=a, worse=b, gaps=" and ".join(x)) for (a, b), x in real.items()]
    if not all(x["better"] for x in pairs):
        gaps.append(_say("other_gaps" if real else "no_gap"))
    note = _say("scores_note", label=audit.floor_label)
    return Part("scores", [Line("", gap) for gap in gaps], [grid], [note])


def _share_note(audit: Audited) -> str:
    return _say("exact_note" if audit.exact else "corrected_note" if audit.corrects else "raw_note")


def _share_columns(audit: Audited) -> list[Column]:
    kinds = [""] if audit.exact else ["raw", "corrected"][: 1 + audit.corrects]
    tools = [Column(tool, kind) for tool in audit.findings.tools for kind in kinds]
    return [Column("True")] * audit.exact + tools


def _share_cells(audit: Audited, label: str, by: str, group: str, size: Size) -> list[Cell]:
    def cell(tool: str | None, metric: str) -> Cell:
        corrected = metric == "corrected_share"
        if corrected and not size.labelled:
            return Cell("", note="no labels" * bool(size.rows))
        return _cell(audit.row(tool, metric, label, by, group), ".1f", interval=corrected)

    metrics = ["share", "corrected_share"][: 1 + audit.corrects]
    tools = [cell(tool, metric) for tool in audit.findings.tools for metric in metrics]
    return [cell(None, "share")] * audit.exact + tools


def _whole_file(audit: Audited) -> Part:
    found = audit.findings
    rows = {x: _share_cells(audit, x, "all", "all", found.size) for x in found.labels}
    grid = Grid("", _share_columns(audit), rows, "Percent")
    return Part("all", grids=[grid], remarks=[_share_note(audit)])


def _breakdown(audit: Audited, by: str, page: bool) -> Part:
    most = PAGE_GROUPS if page else TERMINAL_GROUPS
    found, groups = audit.findings, audit.findings.groups[by]
    kept = list(groups)[-most:]
    if by == "segment":
        kept = sorted(groups, key=lambda x: -groups[x].rows)[:most]
    sizes, labels = {x: groups[x] for x in kept}, found.labels[:MAX_LABELS]
    cut = [_words()["cut"][by].format(shown=most, total=len(groups))] * (len(groups) > most)
    if len(found.labels) > MAX_LABELS:
        cut.append(_words()["cut"]["label"].format(shown=MAX_LABELS, total=len(found.labels)))
    shares = [_share_grid(audit, label, by, sizes) for label in labels]
    if by == "period":
        charts = [_chart(audit, label) for label in labels[: audit.telling]] if page else []
        return Part(by, [], shares[:1], cut, _folds(shares[1:]), charts)
    errors = [_error_grid(audit, label, sizes) for label in labels]
    grids = [*errors[: audit.telling], *shares[: audit.corrects]]
    folds = _folds([*errors[audit.telling :], *shares[audit.corrects :]])
    return Part(by, [], grids, [_say("errors_note"), *cut], folds)


def _folds(grids: Sequence[Grid]) -> list[Fold]:
    return [Fold(grid.title, [grid._replace(title="")]) for grid in grids]


def _count(number: int, none: str) -> Cell:
    return Cell(f"{number:,}", number) if number else Cell("", note=none)


def _share_grid(audit: Audited, label: str, by: str, sizes: Mapping[str, Size]) -> Grid:
    counted = 1 if audit.exact else 2
    rows = {
        group: [_count(size.rows, "no rows"), _count(size.labelled, "no labels")][:counted]
        + _share_cells(audit, label, by, group, size)
        for group, size in sizes.items()
    }
    columns = [Column("Rows"), Column("Labelled")][:counted] + _share_columns(audit)
    return Grid(_say("share_title", label=label), columns, rows, by.capitalize())


def _error_grid(audit: Audited, label: str, sizes: Mapping[str, Size]) -> Grid:
    def cell(tool: str, group: str) -> Cell:
        found = _cell(audit.row(tool, "bias_points", label, "segment", group), "+z.1f")
        if found.value is None:
            return found
        return found._replace(shade=shade(abs(found.value) / DARKEST_ERROR))

    tools = audit.findings.tools
    rows = {
        group: [_count(size.labelled, "no labels"), *(cell(tool, group) for tool in tools)]
        for group, size in sizes.items()
    }
    columns = [Column("Labelled"), *map(Column, tools)]
    return Grid(_say("error_title", label=label), columns, rows, "Segment")


def _chart(audit: Audited, label: str) -> Chart:
    tools, periods = list(audit.findings.tools), list(audit.findings.groups["period"])
    styles = system_styles(tools)
    truth = {**TRUTH, "marker": "o"}  # Or a period between two empty ones would not show.
    lines: dict[str, tuple[str | None, str]] = {tool: (tool, "share") for tool in tools}
    if audit.exact:
        lines[name := _say("true_line")] = None, "share"
        styles = {name: truth, **styles}
    elif audit.corrects:
        best = max(tools, key=lambda x: _cell(audit.row(x, "accuracy", None), "f").value or 0)
        lines[name := _say("corrected_line", tool=best)] = best, "corrected_share"
        styles = {name: {**truth, "color": GREY, "linewidth": 3}, **styles}
    rows = [
        {"system": name, "metric": "share", "group": period, "value": row["value"]}
        | ({"low": row["low"], "high": row["high"]} if metric == "corrected_share" else {})
        for name, (tool, metric) in lines.items()
        for period in periods
        if (row := audit.row(tool, metric, label, "period", period))
    ]
    return Chart(
        kind="lines",
        title=_say("share_title", label=label),
        rows=rows,
        panels=[Panel("share", "Percent of the period's rows")],
        groups=periods,
        styles=styles,
    )


def _trouble(found: Findings) -> Iterator[Line]:
    for repeat in found.repeats:
        words = [
            _say("repeat", when=f" in {repeat.period}" * bool(repeat.period), **repeat._asdict())
        ]
        if repeat.reverses:
            key = "highest" if repeat.reverses == repeat.answer else "lowest"
            words.append(_say(key, label=repeat.reverses))
        yield Line(repeat.tool, " ".join(words), repeat.text)
    for tool, own in found.tools.items():
        words = [_say("worst", **own.worst._asdict())] if own.worst else []
        if found.changes:
            counts = {"wrong": own.wrong_directions, "changes": found.changes}
            words.append(_say("directions", label=found.labels[0], **counts))
        if words:
            yield Line(tool, " It ".join(words))
