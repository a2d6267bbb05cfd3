"""The web app in which people label responses to a robot and CoMind's events."""
