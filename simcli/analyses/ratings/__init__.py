"""What would a rater like, and which way of asking their neighbours works best?"""

from simcli.analyses.ratings.compare import compare_ratings
from simcli.analyses.ratings.recommend import recommend

__all__ = ["compare_ratings", "recommend"]
