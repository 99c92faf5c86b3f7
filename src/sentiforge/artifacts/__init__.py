"""A release on disk: write, open and validate."""
