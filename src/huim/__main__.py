"""`python -m huim`."""

from huim.cli import main

if __name__ == "__main__":
    main()
