"""Gaze predictors, one to a file, and their bundled weights."""
