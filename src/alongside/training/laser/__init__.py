"""Training the network of `LaserTracker`. See docs/laser.md."""
