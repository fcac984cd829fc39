"""Foveation layout and render passes."""
