"""Holt-Winters smoothing of the raw answers, as a plug-in. holt_winters.c explains each step."""
import numpy as np
from numpy.typing import NDArray

import weir


class HoltWinters(weir.Method):
    """smooths a level, a trend and a season"""

    name = "holt_winters_py"

    def __init__(self, alpha: float = 0.3, beta: float = 0.05, gamma: float = 0.1,
                 period: int = 1) -> None:
        self.alpha, self.beta, self.gamma, self.period = alpha, beta, gamma, period

    def start(self, setting: weir.Setting) -> None:
        self.level = np.full(setting.series, np.nan)
        self.trend, self.squares = np.zeros((2, setting.series))
        self.seasons = np.zeros((self.period, setting.series))

    def update(self, window: weir.Window) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        raw, noise, season = window.raw, window.variance, self.seasons[window.index % self.period]
        self.level = np.where(np.isnan(self.level), raw, self.level)
        surprise = raw - (self.level + self.trend + season)
        surprise[np.isnan(surprise)] = 0
        self.level += self.trend + self.alpha * surprise
        self.trend += self.alpha * self.beta * surprise
        season += (1 - self.alpha) * self.gamma * surprise
        self.squares += 0.1 * (surprise * surprise - self.squares)
        gain = self.alpha + (1 - self.alpha) * self.gamma
        unexplained = np.maximum(self.squares - noise, 0)
        return self.level + season, gain * gain * noise + (1 - gain) * (1 - gain) * unexplained

    def bytes(self) -> float:
        return 3 * self.level.nbytes + self.seasons.nbytes
