"""Build, publish and score sentiment benchmarks whose gold answers anyone can recompute."""

__version__ = "0.1.0"
