"""The headers that tell a browser what a response may do."""

from starlette.datastructures import MutableHeaders
from starlette.types import Message, Send


def content_policy(*, styles: str = "'self'", images: str = "'self'") -> str:
    return (
        f"default-src 'none'; script-src 'self'; style-src {styles}; img-src {images}; font-src 'self'; "
        "media-src 'self'; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    )


def with_headers(send: Send, nonce: str, *, is_api: bool) -> Send:
    """A header that the response has set stays as it is."""
    defaults = {
        "Content-Security-Policy": content_policy(styles=f"'self' 'nonce-{nonce}'"),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",  # with "no-referrer", our own forms would send `Origin: null`
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    if is_api:
        defaults["Cache-Control"] = "no-store"

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(raw=list(message.get("headers", ())))
            for name, value in defaults.items():
                headers.setdefault(name, value)
            message = {**message, "headers": headers.raw}
        await send(message)

    return sending
