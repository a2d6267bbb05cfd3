"""What a robot's sensors tell its controller, which is not quite the truth."""

from alongside.simulate.sensing.readings import Reading, Sensors
from alongside.simulate.sensing.settings import EXACT, FIELD, Sensing, SensingLike, as_sensing

__all__ = ["EXACT", "FIELD", "Reading", "Sensing", "SensingLike", "Sensors", "as_sensing"]
