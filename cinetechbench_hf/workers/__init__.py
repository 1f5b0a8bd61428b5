"""Measuring many videos. A step says what to do to each, and a pool of threads, processes or Ray tasks does it."""
