"""Several homes in one process: running each, and handing each event to its sender's."""
