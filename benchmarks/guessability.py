"""How well a guesser that never reads a post does under each --mix.

Usage: python benchmarks/guessability.py SOURCES
"""

import sys
import tempfile

import sentiforge


def baselines(mix, seed):
    with tempfile.TemporaryDirectory() as out:
        release = sentiforge.build("aggregation", out, sources=sys.argv[1], mix=mix, seed=seed)
    return release.manifest["baselines"]


for seed in range(3):
    varied, source = baselines("varied", seed), baselines("source", seed)
    for name, mix in (("source", source), ("varied", varied)):
        errors = "  ".join(
            f"{metric} {mix['blind'][metric]:.3f} "
            f"({mix['blind'][metric] / source['blind'][metric]:.1f}x)"
            for metric in ("nrmse", "rnrmse")
        )
        print(
            f"seed {seed} {name}: blind macro_f1 {mix['blind']['macro_f1']:.3f}  {errors}  "
            f"majority macro_f1 {mix['majority']['macro_f1']:.3f}",
            flush=True,
        )
