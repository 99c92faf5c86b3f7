"""A study of 6 simulated readers, 3 releases and 2 prompts, against its runs and scoring alone.

The readers are `chat:` functions that answer at once, so no model's time hides the overhead.
Each side is one fresh process, and the releases are built beforehand.

Usage: python measurements/study_speed.py [REPEATS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

import sentiforge

RELEASES = {
    "aggregation": {"demo": True, "sizes": [10, 50, 100]},
    "trends": {"demo": True, "sizes": [100]},
    "negation": {},
}
SKILLS = (50, 60, 70, 80, 90, 95)
PROMPTS = {"plain": {}, "told": {"system": "Read every entry."}}
READERS = """import json, pathlib, zlib
GOLD = json.loads(pathlib.Path("gold.json").read_text())
def reader(skill):
    def reply(prompt, item, system):
        knows = zlib.crc32(f"{skill}{system}{item['id']}".encode()) % 100 < skill
        return GOLD[item["id"]] if knows else (item["choices"] or ["0"])[0]
    return reply
""" + "".join(f"read{skill} = reader({skill})\n" for skill in SKILLS)
ALONE = f"""import sys, sentiforge
for name in {list(RELEASES)}:
    release = sentiforge.open_release(name, entries=False)
    for skill in {SKILLS}:
        for prompt, options in {PROMPTS}.items():
            out = f"{{sys.argv[1]}}/{{name}}/{{skill}}-{{prompt}}.jsonl"
            sentiforge.run(release, f"chat:readers:read{{skill}}", out, **options)
    sentiforge.score(release, f"{{sys.argv[1]}}/{{name}}")
"""


def seconds(folder, *arguments):
    """The CPU time and wall time of a fresh process."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start


def main(folder, repeats):
    built = [sentiforge.build(name, folder, **options) for name, options in RELEASES.items()]
    gold = {item["id"]: item["answer"] for release in built for item in release.items}
    (folder / "gold.json").write_text(json.dumps(gold))
    (folder / "readers.py").write_text(READERS)
    systems = {
        f"Reader {x}": {"model": f"chat:readers:read{x}", "group": "strong" if x > 75 else "weak"}
        for x in SKILLS
    }
    design = {"releases": {x: x for x in RELEASES}, "systems": systems, "prompts": PROMPTS}
    (folder / "study.yaml").write_text(yaml.safe_dump(design))
    command = "-m", "sentiforge", "study", "study.yaml", "--out"
    times = {"runs and scoring alone": [], "study": [], "study again": []}
    for turn in range(repeats):
        alone, first, second = times.values()
        alone.append(seconds(folder, "-c", ALONE, f"alone{turn}"))
        first.append(seconds(folder, *command, f"study{turn}"))
        second.append(seconds(folder, *command, f"study{turn}"))
    print(f"36 runs, {12 * len(gold):,} replies")
    base, _ = min(times["runs and scoring alone"])
    for name, taken in times.items():
        cpu, wall = min(taken)
        print(f"{name}: {cpu:.1f} s of CPU ({cpu / base:.2f} times), {wall:.1f} s in all")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 3)
