"""What every other folder uses: errors, arguments, bounds, verdicts, names and moves."""
