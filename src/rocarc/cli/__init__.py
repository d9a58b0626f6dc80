"""The ``rocarc`` command."""
