"""What costs over a few seconds cannot decide: when to go round, wait, give way, or walk with someone."""
