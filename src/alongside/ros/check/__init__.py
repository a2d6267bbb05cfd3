"""`alongside ros --check`: what the robot publishes, and settings to match. It drives nothing."""
