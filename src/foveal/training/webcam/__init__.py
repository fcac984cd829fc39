"""Dilated-Net: its layers, labelled images, fitting and scoring."""
