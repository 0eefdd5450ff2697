"""The addresses of the review app. Each is a thin call into a screen or an action."""

from functools import partial
from pathlib import Path
from urllib.parse import unquote

from flask import Blueprint, Flask, Response, current_app, request, send_from_directory
from werkzeug.exceptions import HTTPException

from harness.classroom.decisions.kinds import Decision
from harness.classroom.store import Conflict
from harness.review import actions, class_log, class_screens, evidence, exports, marks, student_status
from harness.review.app_state import AppState, Grader, Json, Unknown, Visit
from harness.review.entries import place_of, words_of
from harness.review.guard import guard
from harness.review.names import handle_of
from harness.review.request_body import RequestBody
from harness.review.saves import Saved, Unconfirmed, save
from harness.review.student_screen import student_json
from harness.support import pages
from harness.support.errors import GraderError, InputError
from harness.support.text import MIB, one_line, printable

LARGEST_REQUEST = 32 * MIB
_LONGEST_NAME = 60
# The address of a script holds the token, so no later start finds it in a cache.
_SECONDS_CACHED = 86_400
_STATIC, _SHARED = Path(__file__).with_name("static"), Path(pages.__file__).with_name("templates")
# A student's page carries its own script and style, and may reach nothing.
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)

_routes = Blueprint("review", __name__)


def make_app(desk: AppState, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["DESK"] = desk
    guard(app, token)
    app.register_blueprint(_routes, url_prefix=f"/{token}")
    app.register_error_handler(Exception, _refusal)
    app.register_error_handler(Unconfirmed, lambda error: (error.question, 428))
    return app


def _refusal(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
    elif isinstance(error, InputError):
        status, message = 409 if isinstance(error, Conflict) else 404 if isinstance(error, Unknown) else 400, str(error)
    elif isinstance(error, GraderError | OSError):
        status, message = 503, str(error)
    else:
        current_app.logger.error("internal error", exc_info=error)
        status, message = 500, f"internal error: {error!r}"
    return Response(printable(message), status, mimetype="text/plain")


def _grader() -> Grader:
    name = one_line(unquote(request.headers.get("X-Grader", "")).strip()[:_LONGEST_NAME])
    return Grader(current_app.config["DESK"], name, "hide" in request.args)


def _decider() -> tuple[RequestBody, Grader]:
    if not (grader := _grader()).name:
        raise InputError("say who is grading first, with the button at the top")
    asked = RequestBody.parse(request.get_data())
    return asked, grader._replace(request=asked.text("request")[:_LONGEST_NAME], confirmed=asked.text("confirmed"))


def _told(saved: Saved, grader: Grader, verb: str = "") -> Json:
    words = f"{verb}{words_of(saved.about[0], grader)}" if saved.about else "that mark is there already"
    more = f", and {len(saved.about) - 1} more" if saved.about[1:] else ""
    return {"step": saved.step, "words": words + more, "effect": saved.effect}


def _told_of_undo(saved: Saved, grader: Grader) -> Json:
    is_undone = saved.about[0].number in grader.desk.record.state().history.undone
    return _told(saved, grader, "undid " if is_undone else "restored ")


@_routes.get("/")
def _page() -> Response:
    return send_from_directory(_STATIC, "index.html")


@_routes.get("/static/<name>")
def _static(name: str) -> Response:
    return send_from_directory(_STATIC, name, max_age=_SECONDS_CACHED)


@_routes.get("/shared/<any('base.css', 'colouring.css'):name>")
def _shared(name: str) -> Response:
    return send_from_directory(_SHARED, name, max_age=_SECONDS_CACHED)


@_routes.get("/api/class")
def _class() -> Json:
    given, grader = request.args, _grader()
    visit = Visit(given.get("tab", ""), given.get("turn", 0, int), grader.name, given.get("at", ""))
    return class_screens.class_json(given.get("since", 0, int), visit, grader)


@_routes.post("/api/claim")
def _claim() -> Json:
    asked, grader = RequestBody.parse(request.get_data()), _grader()
    visit = Visit(asked.text("tab"), asked.whole("turn"), grader.name)
    return {"handle": grader.desk.presence.claim(visit, asked.several("candidates", str))}


@_routes.get("/api/students/<handle>")
def _student(handle: str) -> Json:
    grader = _grader()
    dossier = grader.desk.dossier(handle)
    return student_json(dossier, grader) | student_status.standing_json(dossier, grader)


@_routes.post("/api/students/<handle>")
def _decide(handle: str) -> Json:
    asked, grader = _decider()
    if asked.several("cases", str):
        grader.desk.live.current()
    saved = save(lambda state: actions.act_on(grader.desk.dossier(handle, state), asked, grader), grader)
    verb = {"remove": "removed ", "edit": "edited "}.get(asked.text("action"), "")
    return {**_told(saved, grader, verb), "student": _student(handle)}


@_routes.get("/api/students/<handle>/lines")
def _lines(handle: str) -> Json:
    dossier, given = _grader().desk.dossier(handle), request.args
    lines = given.get("first", 0, int), given.get("last", 0, int)
    return {"lines": marks.lines_now(dossier, dossier.scored(given["part"]).part, given["source"], *lines)}


@_routes.get("/api/students/<handle>/roster")
def _without_work(handle: str) -> Json:
    grader = _grader()
    return student_status.without_work_json(grader.desk.dossier(handle), grader)


@_routes.get("/api/students/<handle>/files")
def _files(handle: str) -> Json:
    grader = _grader()
    return evidence.files_json(grader.desk.dossier(handle), grader)


@_routes.get("/api/students/<handle>/file")
def _file(handle: str) -> Json:
    grader, given = _grader(), request.args
    dossier = grader.desk.dossier(handle)
    pick = evidence.pick_of(dossier, given["part"], given.get("attempt", 0, int), given.get("file", 0, int))
    return evidence.preview_json(dossier, pick, grader)


@_routes.get("/students/<handle>/report")
def _report(handle: str) -> Response:
    grader = _grader()
    page = evidence.report_page(grader.desk.dossier(handle), grader)
    return Response(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@_routes.get("/api/comments")
def _comments() -> Json:
    given = request.args
    return {"comments": class_screens.earlier_comments(given["kind"], given.get("item", ""), _grader())}


@_routes.get("/api/items")
def _items() -> Json:
    return class_screens.items_json(request.args["part"], _grader())


@_routes.post("/api/items")
def _change_item() -> Json:
    asked, grader = _decider()
    return _told(save(partial(actions.change_item, asked), grader), grader)


@_routes.post("/api/undo")
def _undo() -> Json:
    asked, grader = _decider()
    return _told_of_undo(save(partial(class_log.undo, asked.several("numbers", int)), grader), grader)


@_routes.post("/api/take-back")
def _take_back() -> Json:
    asked, grader = _decider()
    saved = save(partial(class_log.take_back, asked.whole("step"), grader.name), grader)
    first = saved.about[0]
    part = first.part if isinstance(first, Decision) else ""
    return {**_told(saved, grader), "handle": first.student and handle_of(first.student), "part": part}


@_routes.get("/api/cases")
def _cases() -> Json:
    return class_screens.queue_json(_grader())


@_routes.post("/api/strays")
def _dismiss_stray() -> Json:
    asked, grader = _decider()
    return _told(save(partial(actions.dismiss_stray, asked), grader), grader)


@_routes.get("/api/cases/<place>/pairs")
def _pairs(place: str) -> Json:
    grader = _grader()
    case = next((each for each in grader.desk.live.last.queue if each.evidence and place_of(each) == place), None)
    if case is None:
        raise Unknown("that case has been settled meanwhile")
    return evidence.pairs_json(case, grader)


@_routes.get("/api/referrals/<int:number>/<int:place>")
def _referred_pairs(number: int, place: int) -> Json:
    return evidence.referred_pairs_json(number, place, _grader())


@_routes.get("/api/log")
def _log() -> Json:
    return class_log.log_json(request.args.get("before", 0, int), _grader())


@_routes.post("/api/log/undo")
def _undo_entry() -> Json:
    asked, grader = _decider()
    return _told_of_undo(save(partial(class_log.undo_entry, asked), grader), grader)


@_routes.get("/api/finish")
def _finish() -> Json:
    return class_screens.finish_json(_grader())


@_routes.post("/api/outputs")
def _outputs() -> Json:
    return exports.exports_json(_grader())


@_routes.get("/download/<key>")
def _download(key: str) -> Response:
    return _attachment(*exports.exported(key, _grader()))


@_routes.get("/download/referrals/<int:number>/<int:place>")
def _download_referral(number: int, place: int) -> Response:
    return _attachment(*evidence.kept_page(number, place, _grader()))


def _attachment(name: str, data: bytes) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(data, headers=headers, mimetype="application/octet-stream")
