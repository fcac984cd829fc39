"""Reads glTF 2.0 files, as places to visit or as species for herds."""
