"""How the robot moves in a rollout and on the floor. The drives themselves are in `world.motion`."""
