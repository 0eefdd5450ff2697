"""pygls leaves a request that it cannot read unanswered, so its client would wait for ever. This answers it."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
)
from pygls.protocol import LanguageServerProtocol


class AnsweringProtocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call, unused-ignore]
        except JsonRpcException:
            return data

    def handle_message(self, message: Any) -> None:
        if isinstance(message, dict):
            if "result" not in message and "error" not in message and ("id" in message or "method" not in message):
                self.refuse(message.get("id"), self._what_is_wrong(message))
        elif not hasattr(message, "jsonrpc"):
            self.refuse(None, JsonRpcInvalidRequest("a message must be a JSON object"))
        elif (
            (self._shutdown or message.jsonrpc != self.VERSION)
            and hasattr(message, "method")
            and hasattr(message, "id")
        ):
            self.refuse(message.id, JsonRpcInvalidRequest("the server has shut down, or this is not JSON-RPC 2.0"))
        else:
            super().handle_message(message)

    def _what_is_wrong(self, request: dict[str, Any]) -> JsonRpcException:
        method = request.get("method")
        if "jsonrpc" not in request or not isinstance(method, str):
            return JsonRpcInvalidRequest("a request needs the keys jsonrpc, id and method")
        if method in self.fm.features or method in self.fm.builtin_features:
            return JsonRpcInvalidParams(f"the params are not those of {method}")
        return JsonRpcMethodNotFound(f"there is no method {method[:80]}")

    def refuse(self, request_id: object, error: JsonRpcException) -> None:
        known_id = request_id if isinstance(request_id, int | str) else None
        found: types.ResponseError = error.to_response_error()
        answer = {"code": found.code, "message": found.message}
        self._send_data({"jsonrpc": self.VERSION, "id": known_id, "error": answer})

    @property
    def has_shut_down(self) -> bool:
        return self._shutdown
