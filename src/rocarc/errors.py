"""What rocarc raises and warns about."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause."""


class AssumptionWarning(UserWarning):
    """The samples look as if they break an assumption of the certified bounds."""
