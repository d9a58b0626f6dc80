"""Two samples in; estimates, certified bounds and a test out."""
