"""Study design, runner, statistics and report."""
