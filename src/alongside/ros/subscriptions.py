"""How the node subscribes to each of its inputs."""

from alongside.ros.config import GOAL_ROLES, Config
from alongside.ros.connection import Connection, Delivery
from alongside.ros.messages import hri_prefix

DELIVERIES: dict[str, Delivery] = {
    **dict.fromkeys(("pose", "people", "scan"), "latest"),
    **dict.fromkeys(("tf_static", "map", "path", "speed_limit"), "latched"),
    **dict.fromkeys((*GOAL_ROLES, "cancel"), "request"),
    "tf": "all",
}
USUAL_TYPES = {
    **dict.fromkeys(("tf", "tf_static"), "tf2_msgs/TFMessage"),
    "scan": "sensor_msgs/LaserScan",
    "map": "nav_msgs/OccupancyGrid",
    "path": "nav_msgs/Path",
    "speed_limit": "nav2_msgs/SpeedLimit",
    "goal": "geometry_msgs/PoseStamped",
    "accompany": "std_msgs/String",
    "accompany_at": "geometry_msgs/PointStamped",
    "cancel": "std_msgs/Empty",
}


def subscribe_to_inputs(connection: Connection, config: Config) -> None:
    for name in config.types.values():
        connection.message_class(name)  # refuses one that is not installed
    topics = config.topics
    for topic, role in {topic: role for role, topic in reversed(topics.inputs)}.items():
        delivery = "latched" if role == "people" and hri_prefix(topic) else DELIVERIES[role]
        expected = config.types.get(topic, USUAL_TYPES.get(role))
        connection.subscribe(topic, "request" if topic == topics.goal else delivery, expected)
