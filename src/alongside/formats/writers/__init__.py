"""One writer for each outside format. Each returns notes on what its format could not hold."""
