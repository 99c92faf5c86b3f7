"""An analyst's questions about a dated feed of posts."""
