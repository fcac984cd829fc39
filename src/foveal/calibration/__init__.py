"""Targets, fit, validation and profiles."""
