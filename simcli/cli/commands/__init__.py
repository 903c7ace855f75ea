"""A file for each command. Each imports its operation only when it runs, so that `--help` is quick."""
