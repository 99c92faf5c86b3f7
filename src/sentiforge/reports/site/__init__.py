"""The public leaderboard: strangers' submissions, rescored and written as a static site."""
