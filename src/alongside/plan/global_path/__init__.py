"""Finding the route to the goal, in layers that each bound their work.

The whole route is found on a coarse `RegionGraph` of the workspace, given by the user, or straight.
On a `LocalMap` round the robot, fast marching then gives the cost-to-go along it. A given path that is free
needs no such field, and a car follows a path that hybrid A* finds on it. `Navigator` chooses among these.
"""
