"""Worlds, animals, glTF import and the game. No OpenGL here."""
