"""The one kind of error that users are meant to read."""

from . import urls


class UserError(Exception):
    """Something the user can put right. The message is one line that names the cause, and holds no URL's secrets."""

    def __init__(self, message: str) -> None:
        super().__init__(urls.hide_secrets(message))
