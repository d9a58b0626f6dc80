"""The scikit-learn face of the core."""
