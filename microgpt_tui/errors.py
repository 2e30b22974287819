"""The one kind of error that users are meant to read."""

from . import urls


class UserError(Exception):
    """A mistake that the user can put right. Its message is one line that names the cause, without URL secrets."""

    def __init__(self, message: str) -> None:
        super().__init__(urls.hide_secrets(message))
