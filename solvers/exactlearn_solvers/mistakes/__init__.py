"""The search for the fewest mistakes of a self-directed learner."""
