"""The questions, samples and gold that Shi et al. 2026 released."""
