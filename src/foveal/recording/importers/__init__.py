"""Readers of the formats that other programs write, one a file."""
