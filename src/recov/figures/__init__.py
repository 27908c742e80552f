"""Figures, drawn from the tables. They bypass pyplot, so none opens a window or outlives its use."""
