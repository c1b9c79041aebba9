"""Lets `python -m exactprob` stand for the command."""

from exactprob.cli import main

if __name__ == "__main__":
    main(prog_name="exactprob")
