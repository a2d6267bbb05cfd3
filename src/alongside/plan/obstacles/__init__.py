"""Walls and live points: how far each rollout is from them."""
