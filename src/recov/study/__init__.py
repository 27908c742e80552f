"""A study as jobs: what the settings ask for, where each result lives, and how one job is run."""
