"""Serves one workbench to the person who started it, and to no other page or user."""

import logging
import secrets
import socket
from typing import TypeVar

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from motivic.editing.result_file import OutsideChangeError
from motivic.workbench.bench import Edit, PrintRequest, Question, StaleError, Workbench
from scoreio.errors import MotivicError, ParameterError
from scoreio.files import MEGABYTE

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 2 * MEGABYTE

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data: blob:; font-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Body = TypeVar("Body")


def listen(port: int) -> socket.socket:
    """On loopback only. Port 0 is any that is free."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise ParameterError(
            f"port {port}: {cause}; choose another, or leave --port out"
        ) from error


def server_for(bench: Workbench, listener: socket.socket) -> tuple[BaseWSGIServer, str]:
    """A server that is ready for ``serve_forever``, and its address with a fresh token."""
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # or it prints every request
    app = make_app(bench, port, token)
    server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
    return server, f"http://{LOOPBACK}:{port}/{token}/"


def make_app(bench: Workbench, port: int, token: str) -> Flask:
    """No route takes a file's name."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    hosts = {name + f":{port}" * (port != 80) for name in (LOOPBACK, "localhost")}

    @app.before_request
    def guard() -> None:
        host = request.headers.get("Host")
        if host not in hosts:  # another site's name, pointed at this machine
            abort(403, "that is not this server's name")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "only the workbench's own page may ask")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "open the whole address that motivic edit printed")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(MotivicError)
    def explain(error: MotivicError) -> Response:
        status = 409 if isinstance(error, StaleError | OutsideChangeError) else 400
        return Response(str(error).encode(errors="replace"), status, mimetype="text/plain")

    @app.get(f"/{token}/")
    def page() -> Response:
        return Response(bench.html(), mimetype="text/html")

    @app.get(f"/{token}/state")
    def state() -> Response:
        return _json(bench.state(request.args.get("revision", type=int)))

    @app.get(f"/{token}/neighbours")
    def neighbours() -> Response:
        return _json({end: rows.tolist() for end, rows in bench.editor.neighbours.items()})

    @app.post(f"/{token}/edit")
    def edit() -> Response:
        return _json(bench.edit(_body(Edit)))

    @app.post(f"/{token}/proposal")
    def proposal() -> Response:
        return _json(bench.proposal(_body(Question).motif))

    @app.post(f"/{token}/groups")
    def groups() -> Response:
        return _json(bench.groups(_body(Question).motif))

    @app.post(f"/{token}/drawing")
    def drawing() -> Response:
        return _json(bench.drawing(_body(dict)))

    @app.post(f"/{token}/print")
    def figure() -> Response:
        return Response(bench.figure(_body(PrintRequest)), mimetype="application/octet-stream")

    return app


def _body(kind: type[Body]) -> Body:
    if not request.is_json:  # a form on another site cannot send this type
        abort(415, "send application/json")
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, str(error))


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
