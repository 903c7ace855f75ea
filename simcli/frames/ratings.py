"""The call on ratings."""

from simcli.api import ratings
from simcli.frames.calls import frame_of, python_call
from simcli.report.views.recommendations import RecommendationsView

recommend = python_call(ratings.recommend, lambda result: frame_of(RecommendationsView(result).table()))
