"""The command line, and the catalogue of published claims."""
