"""What people call their columns and the things that they track, as `files.columns.key` spells it."""

from alongside.world.categories import RESPONSES

FRAME = ("frame", "frameid", "framenumber", "frameno", "frames", "frameindex", "frameidx")
TIME = ("time", "t", "timestamp", "stamp", "times", "datetime", "unixtime", "elapsed", "elapsedtime", "ts")
# Where a table has several, the first counts.
AGENT = (
    *("agent", "agentid", "agid", "pedestrianid", "pedid", "personid", "persid", "trackid", "humanid"),
    *("objectid", "participantid", "subjectid", "pedestrian", "ped", "person", "track", "participant"),
    *("subject", "id", "name"),
)
# These count only in a table that has none of the above.
OTHER_AGENT = tuple(
    name + suffix
    for name in ("walker", "user", "player", "actor", "trajectory", "traj", "tracklet", "who", "pid", "tid")
    for suffix in ("id", "")
)
PEOPLE = ("person", "people", "pedestrian", "ped", "human")
THINGS = (
    *("other", "object", "obstacle", "vehicle", "veh", "car", "van", "truck", "bus", "tram", "cart"),
    *("bike", "bicycle", "biker", "cyclist", "motorbike", "motorcycle", "scooter", "skater", "animal", "dog"),
    *("cat", "stroller", "pram", "trolley", "forklift", "drone", "luggage", "suitcase", "chair", "ball"),
)
RESPONSE_WORDS = dict(zip(RESPONSES, RESPONSES, strict=True)) | {
    **dict.fromkeys(("avoid", "avoiding", "avoidant", "repulsion", "repulsive"), "avoidance"),
    **dict.fromkeys(("attract", "attracted", "attractive"), "attraction"),
    "neutrality": "neutral",
}


def axis(name: str) -> tuple[str, ...]:
    words = ("pos", "position", "world", "coord", "coordinate", "poseposition", "poseposeposition")
    return (name, f"p{name}", *(word + name for word in words), *(name + word for word in words))
