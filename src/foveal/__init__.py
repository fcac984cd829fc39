"""Foveated rendering, gaze prediction and perception studies for VR."""
