"""Figures, drawn from the tables. None uses pyplot, so none opens a window or outlives its use."""
