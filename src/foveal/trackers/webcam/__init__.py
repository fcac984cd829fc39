"""Gaze from a plain webcam, by Dilated-Net (Chen and Shi 2018)."""
