"""From a problem to proved bounds and a policy."""
