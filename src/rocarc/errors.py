"""What rocarc raises and warns about."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause."""


class AssumptionWarning(UserWarning):
    """The data looks as if it breaks an assumption of a certified bound or of a fit."""
