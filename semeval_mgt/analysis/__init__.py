"""Studying errors and data: arrays in, data out."""
