"""The families of methods in Figure 6. Each module has ``fit_methods(draw)``."""
