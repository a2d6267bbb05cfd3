"""Rigid transforms in 3D, and trees of coordinate frames as in ROS's tf."""
