"""`python -m foveal`."""

from foveal.app.cli import main

if __name__ == "__main__":
    main()
