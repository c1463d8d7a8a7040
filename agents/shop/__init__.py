"""Agents that price a whole catalogue, a period at a time."""

from agents.shop.controlled_variance import ControlledVariance as ControlledVariance
from agents.shop.dither import ElasticityRegression as ElasticityRegression
from agents.shop.each import LifEach as LifEach
from agents.shop.each import PeakTrackerEach as PeakTrackerEach
from agents.shop.moving_window import MovingWindow as MovingWindow
from agents.shop.simple import ConstantMarkup as ConstantMarkup
from agents.shop.simple import HoldPrice as HoldPrice
from agents.shop.tracker.tracker import DemandTracker as DemandTracker
