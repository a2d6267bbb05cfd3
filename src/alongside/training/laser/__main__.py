"""python -m alongside.training.laser FOLDER OUT: train the network that `LaserTracker` ships with."""

import argparse
from pathlib import Path

from alongside.training.laser.train import train_laser

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="leg_tracker's rosbags folder")
parser.add_argument("out", type=Path, help="a .safetensors file")
asked = parser.parse_args()
train_laser(asked.folder, asked.out)
