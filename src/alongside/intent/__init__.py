"""CoMind's three tasks: samples, models, answers and scores."""
