"""The planner on a robot. It sees ROS only through a `Link`, which `ros1` and `ros2` provide."""
