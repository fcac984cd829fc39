"""Sources of measured gaze."""
