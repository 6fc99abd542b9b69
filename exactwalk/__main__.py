"""`python -m exactwalk`."""

from exactwalk.cli import run

if __name__ == "__main__":
    run()
