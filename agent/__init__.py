"""The jobs, each a run."""
