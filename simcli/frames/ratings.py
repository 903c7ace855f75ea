"""The call on ratings."""

from simcli.api import ratings
from simcli.frames.calls import framed, python_call
from simcli.report.views.recommendations import RecommendationsView

recommend = python_call(ratings.recommend, framed(RecommendationsView))
