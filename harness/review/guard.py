"""Who gets in: only a browser on this machine, or at the end of a tunnel to it, that knows the token."""

import re
import secrets

from flask import Flask, Response, abort, request

# Any port, since a tunnel may use another. A name that some site's DNS points here is refused.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def new_token() -> str:
    return secrets.token_hex(16)


def guard(app: Flask, token: str) -> None:
    """The token is the first step of every path. A cookie would also go to any other server on this machine."""

    @app.before_request
    def check() -> None:
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            abort(403, "This server answers only as 127.0.0.1 or localhost.")
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(403, "Open the whole address that msweep review printed. It is new at each start.")
        if request.method not in ("GET", "HEAD"):
            origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
            # No page can send JSON to another site without asking first, and this server never agrees.
            if origin not in (None, f"http://{host}") or site not in (None, "same-origin") or not request.is_json:
                abort(403, "Changes are taken only from the review page itself.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response
