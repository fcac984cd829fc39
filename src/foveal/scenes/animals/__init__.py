"""Animals: their bodies, their gaits and the herds that they wander in."""
