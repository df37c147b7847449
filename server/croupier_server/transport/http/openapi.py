"""The OpenAPI 3.1 document for the HTTP port, made from the contract so that it cannot drift."""

from functools import cache
from typing import Any

import msgspec
from google.protobuf.descriptor import FieldDescriptor

import croupier
from croupier_server.rpc.services import SERVICES
from croupier_server.transport import contract

Json = dict[str, Any]

_INTRODUCTION = """\
A dealer as a service. Each operation is an RPC of the gRPC contract, in protobuf's JSON.

A reply leaves out a field that is 0, false or empty, and gives a 64-bit number as a string. A
request with an unknown field is refused. Give each change a `requestId`, so that it is safe to
send again.

OpenAPI cannot describe a stream, so these are left out: {streams}."""

_SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "format": "byte", "contentEncoding": "base64"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number", "format": "double"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_INT64: {"type": "string", "format": "int64", "pattern": "^-?[0-9]+$"},
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_UINT64: {"type": "string", "format": "uint64", "pattern": "^[0-9]+$"},
}
_WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Duration": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$"},
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}


def _text(description: str) -> Json:
    return {"type": "string", "description": description}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _body(name: str) -> Json:
    return {"content": {"application/json": {"schema": _reference(name)}}}


_ERROR_SCHEMAS = {
    "Error": _object(
        code=_text("The gRPC status code's name, such as `not_found`."),
        message=_text("A sentence for people, which names the cause and what to do about it."),
        details={"type": "array", "items": _reference("ErrorDetail")},
    )
    | {"required": ["code", "message"]},
    "ErrorDetail": _object(
        type=_text("Always `google.rpc.ErrorInfo`."),
        value=_text("The ErrorInfo, in base64."),
        debug=_reference("ErrorInfo"),
    ),
    "ErrorInfo": _object(
        reason=_text("A name from `ErrorReason`, without its `ERROR_REASON_` prefix."),
        domain=_text("Always `croupier`."),
    ),
}


@cache
def openapi_json() -> bytes:
    return msgspec.json.encode(_Document().whole())


class _Document:
    def __init__(self) -> None:
        self._comments = contract.comments()
        self._schemas: Json = dict(_ERROR_SCHEMAS)

    def whole(self) -> Json:
        services = [service.descriptor for service in SERVICES]
        paths, streams = {}, []
        for service in services:
            for method in service.methods:
                if method.server_streaming:
                    streams.append(method.name)
                else:
                    paths[f"/{service.full_name}/{method.name}"] = {"post": self._operation(method)}
        return {
            "openapi": "3.1.0",
            "info": {
                "title": "Croupier",
                "version": croupier.__version__,
                "description": _INTRODUCTION.format(streams=", ".join(streams)),
            },
            "tags": [{"name": service.name, **self._described(service)} for service in services],
            "paths": paths,
            # The empty entry is for a server that has no keys.
            "security": [{"key": []}, {}],
            "components": {
                "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
                "schemas": dict(sorted(self._schemas.items())),
            },
        }

    def _operation(self, method: Any) -> Json:
        request, reply = map(self._add_message, (method.input_type, method.output_type))
        return {
            "operationId": method.name,
            "tags": [method.containing_service.name],
            **self._described(method),
            "requestBody": {"required": True, **_body(request)},
            "responses": {
                "200": {"description": "The call succeeded.", **_body(reply)},
                "default": {"description": "The call failed.", **_body("Error")},
            },
        }

    def _add_message(self, message: Any) -> str:
        """Add its schema, and those of the types that it uses. Return the schema's name."""
        name = _name(message)
        if name not in self._schemas:
            schema = self._schemas[name] = {"type": "object", **self._described(message)}
            schema["properties"] = {field.json_name: self._field(field) for field in message.fields}
            for oneof in message.oneofs:
                if len(oneof.fields) > 1:
                    names = ", ".join(f"`{field.json_name}`" for field in oneof.fields)
                    _add_paragraph(schema, self._comments.get(oneof.full_name, ""))
                    _add_paragraph(schema, f"At most one of these is set: {names}.")
        return name

    def _add_enum(self, enum: Any) -> str:
        names = [value.name for value in enum.values]
        schema = {"type": "string", "enum": names, **self._described(enum)}
        meanings = ((name, self._comments.get(f"{enum.full_name}.{name}")) for name in names)
        lines = [f"- `{name}`: {' '.join(text.split())}" for name, text in meanings if text]
        _add_paragraph(schema, "\n".join(lines))
        self._schemas[_name(enum)] = schema
        return _name(enum)

    def _field(self, field: Any) -> Json:
        if field.message_type and field.message_type.GetOptions().map_entry:
            values = self._value(field.message_type.fields_by_name["value"])
            schema = {"type": "object", "additionalProperties": values}
        elif field.is_repeated:
            schema = {"type": "array", "items": self._value(field)}
        else:
            schema = self._value(field)
        return schema | self._described(field)

    def _value(self, field: Any) -> Json:
        if message := field.message_type:
            return _WELL_KNOWN.get(message.full_name) or _reference(self._add_message(message))
        if field.enum_type:
            return _reference(self._add_enum(field.enum_type))
        return _SCALARS[field.type]

    def _described(self, part: Any) -> Json:
        comment = self._comments.get(part.full_name)
        return {"description": comment} if comment else {}


def _name(kind: Any) -> str:
    return str(kind.full_name).removeprefix(f"{kind.file.package}.")


def _add_paragraph(schema: Json, text: str) -> None:
    schema["description"] = f"{schema.get('description', '')}\n\n{text}".strip()
