"""Aligning predictions with gold, and the metrics, intervals and ranks that follow."""
