"""Training of the gaze predictors."""
