"""From a sensor's message to the node's command, and the node's memory. Run it with `make benchmark-ros`.

The simulator tours a hall with pillars, and sends 100 messages a second, besides tf: odometry at 75 Hz, and a
scan of 1,000 beams at 25 Hz, in which the node finds the people. The planner has its default settings. Each
message is timed from just before it is published until the command that answers it has arrived, so both ways
through ROS count. On a busy machine, go by the processor time of the node's control thread, from one message
to the next. It includes what follows the command, such as logging.
"""

import argparse
import gc
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from visualization_msgs.msg import MarkerArray

from alongside.simulate import load_scenario

EXAMPLES = Path(__file__).parents[1] / "examples"
SLOT, BEAMS = 0.01, 1000
INPUTS = {  # the order of the messages, and the topics besides the pose
    "scan": (("odom", "odom", "odom", "scan"), 'scan = "scan"\nmap = "map"'),
    "tracker": (("odom", "people") * 4 + ("odom", "scan"), 'people = "people"\nscan = "scan"\nmap = "map"'),
    "mocap": (("odom", "people"), 'people = "people"'),  # as in Bi³, on an open floor
}
PILLARS = [[[x, y], [x + 0.5, y], [x + 0.5, y + 0.5], [x, y + 0.5]] for x in (-4, 4) for y in (-2, 2)]
HALL = """
tick = 0.02
time_limit = 4000
allow_contact = true
[workspace]
boundary = [[-12, -8], [12, -8], [12, 8], [-12, 8]]
obstacles = {pillars}
[robot]
start = [-9, 0]
goals = {goals}
"""
GOALS = [[9, 3], [-9, 3], [9, -3], [-9, -3]] * 60
WALKER = "[[people]]\nstart = [{x}, {y}]\ngoals = [[{x}, {back}], [{x}, {y}]]\nloop = true\npause = [0, 3]\n"


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def processor_ms(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def measure(robot, node, seconds, order):
    sources = {"odom": robot.odometry, "people": robot.people, "scan": robot.scan}
    (writer,) = Path(f"/proc/{node.pid}/task/{node.pid}/children").read_text().split()
    times, memory, goal, due = defaultdict(list), [], None, time.perf_counter()
    used = []  # the node's processor time before each message
    for slot in range(slots := round(seconds / SLOT)):
        topic = order[slot % len(order)]
        if slot % 2 == 0:
            robot.step()
        if slot % 10 == 0:
            robot.send("/tf", robot.localisation())
        if goal != robot.world.goal:
            robot.send("goal_pose", robot.goal(), "reliable")
            goal, due = robot.world.goal, time.perf_counter() + SLOT  # it has an answer of its own
        message = sources[topic]()
        while (left := due - time.perf_counter()) > 0:
            robot.ros.wait(left)
        used.append(processor_ms(node.pid))
        sent = time.perf_counter()
        robot.send(topic, message)
        while robot.heard < sent:
            robot.ros.wait(0.1)
            if node.poll() is not None:
                sys.exit("The node has ended.")
        times[topic].append(1000 * (robot.heard - sent))
        due = max(due + SLOT, sent + SLOT / 2)
        if (slot + 1) % (slots // 10) == 0:
            memory.append((megabytes(node.pid), megabytes(writer)))
    work, topics = np.diff(used), np.resize(order, slots - 1)
    return times, {topic: work[topics == topic] for topic in times}, memory


def main(seconds, people, inputs, rviz):
    example, settings = runpy.run_path(EXAMPLES / "ros_robot.py"), (EXAMPLES / "ros_robot.toml").read_text()
    order, topics = INPUTS[inputs]
    with tempfile.TemporaryDirectory() as folder:
        places = zip(np.linspace(-8, 8, people), [6, -6] * people, strict=False)
        walkers = "".join(WALKER.format(x=x, y=y, back=-y) for x, y in places)
        Path(folder, "hall.toml").write_text(
            HALL.format(pillars=[] if inputs == "mocap" else PILLARS, goals=GOALS) + walkers
        )
        Path(folder, "robot.toml").write_text(settings.partition("people =")[0] + topics)
        case = load_scenario(Path(folder, "hall.toml"), episodes=1).cases[0]
        robot = example["SimulatedRobot"](example["connect"](), case, beams=BEAMS)
        if rviz:
            robot.ros.listen("alongside/markers", MarkerArray, lambda _: None)
        command = [sys.executable, "-m", "alongside", "ros", "robot.toml"]
        node = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            robot.run(300, until=lambda: robot.heard or node.poll())
            robot.send("goal_pose", robot.goal(), "reliable")
            robot.run(5)
            gc.freeze()
            times, work, memory = measure(robot, node, seconds, order)
        finally:
            node.terminate()
            node.wait()
    version, reached = os.environ["ROS_VERSION"], robot.world.goals_reached
    print(f"ROS {version}, {people} people, {seconds} s, {reached} goals reached")
    print("| Message | Count | Time | Median, ms | 99th percentile, ms | Longest, ms |\n" + "|---" * 6 + "|")
    for topic in times:
        for name, some in (("Until the command", times[topic]), ("Processor", work[topic])):
            figures = " | ".join(f"{one:.2f}" for one in np.percentile(some, (50, 99, 100)))
            print(f"| {topic} | {len(some)} | {name} | {figures} |")
    for name, sizes in zip(("node", "log's writer"), zip(*memory, strict=True), strict=True):
        print(f"MB in the {name} after each tenth: {', '.join(f'{size:.1f}' for size in sizes)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--inputs", choices=INPUTS, default="scan", help="where people come from")
    parser.add_argument("--rviz", action="store_true", help="subscribe to the markers")
    if not os.environ.get("ALONGSIDE_ROS_CONFINED"):
        sys.exit("This sends commands over ROS. Run it with make benchmark-ros, which cuts off the network.")
    main(**vars(parser.parse_args()))
