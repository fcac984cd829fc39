"""The frame loop, displays, panel and command line."""
