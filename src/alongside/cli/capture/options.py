"""Options that cannot apply."""

from alongside.errors import AlongsideError


def refuse(subject: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value is not None):
        raise AlongsideError(f"--{name.replace('_', '-')} does not apply to {subject}. Leave it out.")
