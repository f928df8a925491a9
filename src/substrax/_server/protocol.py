"""Gives each request an answer. pygls drops one that it cannot read, or that comes too late."""

import json
import logging
from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from substrax._server.texts import Texts

_CODES = types.ErrorCodes
_LARGEST_POSITION = 2**31 - 1
_log = logging.getLogger(__name__)


def _clamped(data: Any) -> Any:
    """Some clients say "to the end" with a number that the protocol's types refuse."""
    if data.__class__ is list:
        return [_clamped(each) for each in data]
    if data.__class__ is not dict:
        return data
    if data.keys() == {"line", "character"} and all(type(e) is int for e in data.values()):
        return {key: min(max(each, 0), _LARGEST_POSITION) for key, each in data.items()}
    return {key: _clamped(each) for key, each in data.items() if (key, each) != ("range", None)}


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Left for `handle_message`, since this is called for each object inside a message too."""
        return data

    def handle_message(self, message: Any) -> None:
        data: dict[str, Any] = message if message.__class__ is dict else {}
        has_id = "id" in data
        is_response = "method" not in data and bool(data.keys() & {"result", "error"})
        is_notification = not has_id and isinstance(data.get("method"), str)
        try:
            if not is_response:
                self._admit(data)
            super().handle_message(self._structured(data if has_id else _clamped(data)))
        except JsonRpcException as error:
            if is_response or is_notification:
                _log.info("Dropped a message: %s", error.message)
            else:
                self._refuse(data.get("id"), error.code, error.message)
        self._forget_what_is_handled()

    def _admit(self, data: dict[str, Any]) -> None:
        method, is_request = data.get("method"), "id" in data
        has_bad_id = type(data.get("id", 0)) not in (int, str)
        if data.get("jsonrpc") != self.VERSION or not isinstance(method, str) or has_bad_id:
            message = 'A request has "jsonrpc": "2.0", a "method", and an integer or string "id"'
            raise JsonRpcException(message, _CODES.InvalidRequest)
        if method == types.EXIT and not is_request:
            return
        if self._workspace is None and method != types.INITIALIZE:
            raise JsonRpcException('Send "initialize" first', _CODES.ServerNotInitialized)
        if self._shutdown:
            raise JsonRpcException('Only "exit" may follow "shutdown"', _CODES.InvalidRequest)
        if self._workspace is not None and method == types.INITIALIZE:
            raise JsonRpcException('"initialize" may be sent only once', _CODES.InvalidRequest)
        handlers: Any = self.fm
        is_served = method in handlers.features or method in handlers.builtin_features
        if is_request and not (is_served and self.get_result_type(method)):
            raise JsonRpcException(
                f"{method!r} is no request of this server", _CODES.MethodNotFound
            )

    def _structured(self, data: dict[str, Any]) -> Any:
        if data.get("method") in (types.SHUTDOWN, types.EXIT):
            data = data | {"params": None}  # They have none, which some clients write as `{}`.
        try:
            return super().structure_message(data)
        except JsonRpcException:
            message = f"The parameters are not those of {data.get('method')!r}"
            raise JsonRpcException(message, _CODES.InvalidParams) from None

    def refuse_unreadable(self, error: Exception) -> bool:
        """Whether it is the error of a message that is no JSON, which is then answered."""
        is_unreadable = isinstance(error, json.JSONDecodeError | UnicodeError | RecursionError)
        if is_unreadable:
            self._refuse(None, _CODES.ParseError, f"The message is not JSON in UTF-8: {error}")
        return is_unreadable

    def _refuse(self, request: object, code: int, message: str) -> None:
        known = request if type(request) in (int, float, str) else None
        error = {"code": code, "message": message}
        self._send_data({"jsonrpc": self.VERSION, "id": known, "error": error})

    def _forget_what_is_handled(self) -> None:
        """pygls 3.0 keeps a future for each notification, and so for each key that is typed."""
        for message in [message for message, each in self._request_futures.items() if each.done()]:
            del self._request_futures[message]

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        self._workspace = Texts(
            self.workspace.root_uri,
            workspace_folders=params.workspace_folders,
            position_encoding=self.workspace.position_encoding,
        )
        return result
