"""Okabe and Ito's palette, which colour-blind readers can tell apart."""

BLUE = "#0072b2"
SKY = "#56b4e9"
GREEN = "#009e73"
ORANGE = "#e69f00"
RED = "#d55e00"
PINK = "#cc79a7"
GREY = "#666666"
# Three more, from Paul Tol's palettes.
INDIGO = "#332288"
WINE = "#882255"
BROWN = "#997700"
