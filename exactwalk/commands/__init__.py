"""One module for each command, holding a function of the same name.

A command reads its options, calls the public names and prints. It holds no mathematics, and its module imports
nothing heavy at the top, so that `--help` is quick.
"""
