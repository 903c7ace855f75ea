"""The call that matches rows."""

from simcli.api import matching
from simcli.frames.calls import framed, python_call
from simcli.report.views.matches import MatchesView

match = python_call(matching.match, framed(MatchesView))
