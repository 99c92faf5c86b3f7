"""Many sentiment tasks, each asked under varied instructions."""
