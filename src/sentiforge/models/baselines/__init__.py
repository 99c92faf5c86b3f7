"""Systems that need no model: the floors and ceilings that a score is read against."""
