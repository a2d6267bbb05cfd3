"""Fitting motion models to recorded tracks, and the benchmarks that train."""

from alongside.training.forces.table_vii import ForceBenchmark
from alongside.training.forces.train import train_forces
from alongside.training.networks.eth_ucy import EthUcyBenchmark
from alongside.training.networks.train import train_predictor

__all__ = ["EthUcyBenchmark", "ForceBenchmark", "train_forces", "train_predictor"]
