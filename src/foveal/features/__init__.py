"""From measurements to observations, and from observations to model inputs."""
