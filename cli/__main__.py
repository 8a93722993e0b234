"""`python -m uwm.cli` is the same as `uwm`."""

from uwm.cli import main

main()
