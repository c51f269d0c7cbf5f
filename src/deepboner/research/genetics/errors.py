"""Input that cannot be used."""


class CaseError(ValueError):
    """The message names the cause and is fit to show. It never holds a file's name or a patient's words."""
