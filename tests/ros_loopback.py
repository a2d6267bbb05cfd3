"""A connection that stands in for ROS, with a robot on its other end."""

from collections import defaultdict, deque
from types import SimpleNamespace as Fields

from ros_messages import START, odometry, people

from alongside.ros.connection import Publisher, Received

TICK = 0.05


class Message:
    """It has every field."""

    OK, WARN, ERROR, ADD, DELETE = 0, 1, 2, 0, 2

    def __init__(self, **fields):
        vars(self).update(fields)

    def __getattr__(self, name):
        return vars(self).setdefault(name, Message())


class Loopback:
    """A robot and someone who walks towards it, in simulated time. `script` adds to each tick's messages."""

    def __init__(self, config, script):
        self.robot, self.script, self.tick, self.pose = config.robot, script, 0, (0.0, 0.0, 0.0)
        self.sent, self.subscribed, self.closed, self.classes = defaultdict(list), {}, False, {}
        self.topic, self._echoed, self.obeys, self.hidden = config.topics.command, 0, True, []
        self.served, self.goals, self.cancelled = {}, deque(), []

    def now(self):
        return START + TICK * self.tick

    stamp = now

    def message_class(self, name):
        return self.classes.get(name, Message)

    def subscribe(self, topic, delivery, expected):
        self.subscribed[topic] = delivery, expected

    def unsubscribed(self):
        return self.hidden

    def other_publishers(self, topic):
        return ["/velocity_smoother"]

    def advertise(self, topic, name, *, latched=False):
        return Publisher(lambda message: self.sent[topic].append(Message(**vars(message))), lambda: 2)

    @property
    def twists(self):
        return [vars(one).get("twist", one) for one in self.sent[self.topic]]

    @property
    def commands(self):
        return [(one.linear.x, one.angular.z) for one in self.twists]

    @property
    def said(self):
        """Each status with its reason and warning."""
        statuses = self.sent["alongside/status"]
        return [" ".join([one.message, *(pair.value for pair in one.values[:2])]) for one in statuses]

    def receive(self, timeout):
        speed, turn_rate = [(0, 0), *self.commands][-1] if self.obeys else (0, 0)
        self.pose = self.robot.move(self.pose, (speed, turn_rate), TICK)
        self.tick += 1
        walker = people(self.now(), robot=(5 - TICK * self.tick, 0.1))
        measured = odometry(self.now(), *self.pose, velocity=(speed, 0, turn_rate))
        echoes = [command(one.linear.x, one.angular.z, self.topic) for one in self.twists[self._echoed :]]
        self._echoed += len(echoes)
        usual = [one for one in (measured, walker) if one.topic not in self.hidden]
        return [*usual, *echoes, *self.script(self.tick)]

    def on_shutdown(self, action):
        pass

    def close(self):
        self.closed = True

    def services(self):
        return self

    def serve(self, name, kind, answer):
        self.served[name] = answer

    def serve_action(self, name, kind, is_open):
        self.served[name] = is_open
        return self.goals

    def canceller(self, name):
        return lambda: self.cancelled.append(name)


def command(speed, turn_rate=0.0, topic="cmd_vel"):
    twist = Fields(linear=Fields(x=speed, y=0.0), angular=Fields(z=turn_rate))
    return Received(topic, "geometry_msgs/Twist", twist)
