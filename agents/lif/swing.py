"""A parabola through LiF's last oscillation: the height of the top, and the noise."""

from agents.compiled import compiled
from agents.lif.oscillator import Oscillator
from agents.prices.parabola import ParabolaFit


class SwingFit(ParabolaFit):
    @compiled
    def through(self, oscillator: Oscillator) -> None:
        """Start afresh, with the prices and rewards in the oscillator's window."""
        self.fade(0.0)
        self.origin, self.scale = oscillator.centre, oscillator.amplitude
        for phase in range(oscillator.period):
            self.add(oscillator.prices[phase], oscillator.rewards[phase])

    @compiled
    def top(self) -> float:
        """The reward at the parabola's top; at the centre, if it is flat or convex."""
        slope, bend = self.coefficients()
        return self.value(-slope / (2 * bend) if bend < 0 else 0.0)
