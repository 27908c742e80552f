"""Dynamical systems that generate snapshots."""
