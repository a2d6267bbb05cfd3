"""The node in the place of Nav2's controller server. Only `rclpy_services` imports ROS."""
