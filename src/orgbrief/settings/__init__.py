"""The user's settings and the team's."""
