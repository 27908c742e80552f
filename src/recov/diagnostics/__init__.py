"""Checks of the data and of the fits: how far a map can be trusted."""
