"""The one exception that means "the input is wrong", as opposed to "alongside has a bug"."""


class AlongsideError(ValueError):
    """A mistake that the user can mend. The message names the place and the remedy."""
