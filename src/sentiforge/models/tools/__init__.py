"""Back ends that label an item's text instead of replying to its prompt."""
