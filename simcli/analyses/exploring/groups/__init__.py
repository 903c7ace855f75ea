"""Ways to find groups in a square matrix of distances. Groups are numbered from 0, and -1 is noise."""
