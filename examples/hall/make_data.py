"""Make up three days in a hall with a parked robot: Monday as a video, the others as ROS bags.

python make_data.py FOLDER
"""

import sys
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore

# One person enters every 6 s, and crosses from x = -7 to 7 m. The robot is at the origin.
VISITORS = ("avoids", "passes", "visits", "runs", "avoids", "passes", "visits")
RATE = 10  # Hz
TIMES = np.arange(54 * RATE) / RATE
MARKS = ((-6, -3), (0, -3), (6, -3), (6, 4), (0, 4), (-6, 4))  # measured on the floor, in metres
CLOTHES = ("firebrick", "navy", "darkgreen", "purple", "black", "saddlebrown", "teal")


def walk(habit, time, pace, wide):
    """x and y, `time` seconds after entering. `wide` scales y, so that no two walk alike."""
    if habit == "visits":  # turns off the way, and stands by the robot for 3 s
        x = pace * (time - np.clip(time - 7 / pace, 0, 3)) - 7
        return x, wide * np.interp(abs(x), (0, 4), (-0.7, -2.5))
    x = (3.5 if habit == "runs" else pace) * time - 7
    return x, wide * (1.3 * np.exp(-(x**2) / 4) if habit == "avoids" else 3)


def day(seed):
    """For each time, the places of those who are in the hall, by their number."""
    styles = np.random.default_rng(seed).uniform((1.1, 0.8), (1.4, 1.2), (len(VISITORS), 2))
    for time in TIMES:
        places = (walk(habit, time - 6 * n, *styles[n]) for n, habit in enumerate(VISITORS))
        yield time, {n: (x, y) for n, (x, y) in enumerate(places) if abs(x) <= 7}


def pixel(x, y, z=0.0):
    """As seen by a camera 7 m up and 12 m from the robot, which looks down by 30°."""
    ahead, down = (y + 12) * 0.866 + (7 - z) * 0.5, (7 - z) * 0.866 - (y + 12) * 0.5
    return 240 + 340 * x / ahead, 130 + 340 * down / ahead


def write_video(path, moments):
    with av.open(path, "w") as file:
        stream = file.add_stream("h264", RATE, width=480, height=240, options={"preset": "ultrafast"})
        for _, people in moments:
            picture = Image.new("RGB", (480, 240), "wheat")
            pen = ImageDraw.Draw(picture)
            bodies = [(x, y, 1.7, CLOTHES[n]) for n, (x, y) in people.items()] + [(0, 0, 0.5, "grey")]
            for x, y, height, colour in sorted(bodies, key=lambda body: -body[1]):
                (left, foot), (right, _) = pixel(x - 0.25, y), pixel(x + 0.25, y)
                pen.ellipse((left, pixel(x, y, height)[1], right, foot), colour)
            file.mux(stream.encode(av.VideoFrame.from_image(picture)))
        file.mux(stream.encode())


def write_bag(path, moments):
    """A topic for each body, as a motion capture system publishes them."""
    store, kind, topics = get_typestore(Stores.ROS1_NOETIC), "geometry_msgs/msg/PointStamped", {}
    stamp, header, point = (
        store.types[name]
        for name in ("builtin_interfaces/msg/Time", "std_msgs/msg/Header", "geometry_msgs/msg/Point")
    )
    with Writer(path) as bag:
        for time, people in moments:
            now = 1_780_000_000 * 10**9 + round(time * 1e9)
            for name, (x, y) in {"robot": (0, 0), **{f"person_{n}": at for n, at in people.items()}}.items():
                if name not in topics:
                    topics[name] = bag.add_connection(f"/{name}/position", kind, typestore=store)
                message = store.types[kind](header(0, stamp(*divmod(now, 10**9)), "map"), point(x, y, 0))
                bag.write(topics[name], now, store.serialize_ros1(message, kind))


def main(folder):
    folder.mkdir(parents=True)
    write_video(folder / "monday.mp4", day(0))
    pairs = ("{:.1f},{:.1f},{},{}\n".format(*pixel(x, y), x, y) for x, y in MARKS)
    (folder / "pairs.csv").write_text("u,v,x,y\n" + "".join(pairs))
    (folder / "robot.csv").write_text("time,x,y\n" + "".join(f"{time},0,0\n" for time in TIMES))
    write_bag(folder / "tuesday.bag", day(1))
    write_bag(folder / "wednesday.bag", day(2))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "hall"))
