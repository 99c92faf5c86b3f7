"""A user's table and tools in, a verdict out."""
