"""The DGaze paper's measures of a prediction, for each sample."""

import numpy as np

from foveal.geometry import Array

TRUE_RADIUS_DEG = 15.0
PREDICTED_RADIUS_DEG = 20.0


def recall_caps(error_deg: Array) -> Array:
    """The share of a 15° cap round the true gaze that a 20° cap round the prediction covers."""
    small, large = np.radians([TRUE_RADIUS_DEG, PREDICTED_RADIUS_DEG])
    apart = np.radians(error_deg, dtype=float).clip(large - small, large + small)

    def corner(opposite: Array, left: Array, right: Array) -> Array:
        """An angle of the spherical triangle with these sides."""
        cosine = (np.cos(opposite) - np.cos(left) * np.cos(right)) / (np.sin(left) * np.sin(right))
        angle: Array = np.arccos(cosine.clip(-1, 1))
        return angle

    half_lens = (
        np.pi
        - corner(apart, small, large)
        - corner(large, small, apart) * np.cos(small)
        - corner(small, large, apart) * np.cos(large)
    )
    share: Array = (half_lens / (np.pi * (1 - np.cos(small)))).clip(0, 1)
    return share


def recall_squares(predicted_deg: Array, true_deg: Array) -> Array:
    """The authors' own recall: regions of ±15° and ±20° on each axis, with areas on the screen."""

    def edges(centre_deg: Array, radius_deg: float) -> Array:
        both_deg = np.clip([centre_deg - radius_deg, centre_deg + radius_deg], -89, 89)
        tangents: Array = np.tan(np.radians(both_deg))
        return tangents

    true, predicted = edges(true_deg, TRUE_RADIUS_DEG), edges(predicted_deg, PREDICTED_RADIUS_DEG)
    covered = np.minimum(true[1], predicted[1]) - np.maximum(true[0], predicted[0])
    share: Array = (covered.clip(min=0) / (true[1] - true[0])).prod(axis=-1)
    return share
