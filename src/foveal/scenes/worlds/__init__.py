"""The built-in worlds, and the shapes and textures that they are generated from."""
