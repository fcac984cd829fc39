"""The measurements and markings of the built-in species, one a file."""
