"""River's ADWIN as a method: it answers with the mean of the raw answers since the last change."""
import math

from river.drift import ADWIN

import weir


class RiverAdwin(weir.Method):
    """the mean of River's adaptive window"""

    name = "river_adwin"
    has_alarms = True

    def __init__(self, delta: float = 0.002) -> None:
        self.delta = delta

    def start(self, setting: weir.Setting) -> None:
        self.detectors = [ADWIN(delta=self.delta) for _ in range(setting.series)]

    def update(self, window: weir.Window) -> tuple[list[float], None, list[bool]]:
        estimates, alarms = [], []
        for detector, raw in zip(self.detectors, window.raw.tolist()):
            if not math.isnan(raw):
                detector.update(raw)
            estimates.append(detector.estimation if detector.width else raw)
            alarms.append(detector.drift_detected and not math.isnan(raw))
        return estimates, None, alarms
