"""Metrics, evaluation and gaze statistics."""
