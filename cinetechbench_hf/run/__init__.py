"""Asking models and generators, saving what they give, and carrying on after a stop."""
