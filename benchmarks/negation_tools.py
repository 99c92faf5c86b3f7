"""Run every tool that is installed on the negation set, and print a Markdown table.

Usage: python benchmarks/negation_tools.py FOLDER [SPEC]...
The folder keeps the release and the predictions, so a stopped run goes on.
"""

import re
import sys
from pathlib import Path

import sentiforge

SPECS = [
    *("lexicon:vader", "lexicon:textblob", "lexicon:afinn"),
    *("r:syuzhet/syuzhet", "r:syuzhet/afinn", "r:syuzhet/bing", "r:sentimentr"),
    "classifier:distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "hf:google/flan-t5-small",
]
METRICS = ("accuracy", "sensitivity", "specificity", "precision", "f1")
CORE = {"subset": ["core"]}

folder = Path(sys.argv[1])
release = sentiforge.build("negation", folder)
print(f"| Model | {' | '.join(METRICS)} | Weakest phenomena (accuracy) |")
print(f"|---|{'--:|' * len(METRICS)}---|")
for spec in sys.argv[2:] or SPECS:
    path = folder / f"{re.sub('[:/]', '-', spec)}.jsonl"
    try:
        sentiforge.run(release, spec, path, where=CORE)
    except sentiforge.SentiforgeError as error:
        print(f"{spec}: {error}", file=sys.stderr)
        continue
    rows = sentiforge.score(release, path, where=CORE, by="phenomenon").rows
    overall = {row["metric"]: row for row in rows if row["by"] == "all"}
    cells = [f"{overall[metric]['value']:.2f}" for metric in METRICS]
    cells[0] += f" ({overall['accuracy']['low']:.2f}-{overall['accuracy']['high']:.2f})"
    accuracies = [(x["value"], x["group"]) for x in rows if x["metric"] == "accuracy"][1:]
    weakest = ", ".join(f"{name} {value:.2f}" for value, name in sorted(accuracies)[:3])
    print(f"| `{spec}` | {' | '.join(cells)} | {weakest} |", flush=True)
