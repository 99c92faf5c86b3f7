"""A release on disk and on the Hub: write, open, validate, publish and export."""
