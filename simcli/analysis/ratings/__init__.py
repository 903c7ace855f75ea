"""What would a rater like, and which way of asking their neighbours works best?"""

from simcli.analysis.ratings.compare import compare_ratings
from simcli.analysis.ratings.recommend import recommend

__all__ = ["compare_ratings", "recommend"]
