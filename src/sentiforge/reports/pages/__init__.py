"""What each benchmark's page shows below its leaderboard."""
