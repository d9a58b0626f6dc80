"""The score that tells two samples apart. It is learnt from training rows alone."""
