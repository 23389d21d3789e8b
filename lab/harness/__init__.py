"""Runs jobs with a planted cause on the lab and saves what Hadoop knows about them."""
