"""Testing settings on held-out data: the splitter, the measures, the statistics and the leaderboard.

Start at `task.py`. Classes, numbers and ratings are each a `Task`, and share everything else here.
"""
