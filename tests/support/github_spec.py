"""Holds the fake GitHub and its clients to GitHub's own OpenAPI description."""

import json
from functools import cache

from tests.support.shared import SHARED

DESCRIPTION = SHARED / "conformance" / "github-api.json"

_BY_FORMAT = {
    "date-time": "2027-01-01T00:00:00Z",
    "uri": "https://example.com/",
    "email": "a@example.com",
}
_BY_TYPE = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}


@cache
def load_spec():
    """None where the description is absent."""
    return (
        Spec(json.loads(DESCRIPTION.read_text(encoding="utf-8"))) if DESCRIPTION.exists() else None
    )


class Spec:
    def __init__(self, document):
        from openapi_core import Config, OpenAPI

        self._document = document
        self._passed = {}
        self._api = OpenAPI.from_dict(document, config=Config(spec_validator_cls=None))

    def checked(self, template, path, request, status, reply):
        """`reply` with the required fields that it lacks. Raises if either side is invalid."""
        exchange = json.dumps([template, path, request, status, reply])
        if exchange not in self._passed:  # validation is slow, and tests share most exchanges
            self._passed[exchange] = json.dumps(self._check(template, path, request, status, reply))
        return json.loads(self._passed[exchange])

    def _check(self, template, path, request, status, reply):
        from openapi_core.testing import MockRequest, MockResponse

        operation = self._document["paths"][template][request.method.lower()]
        known = {self._resolve(parameter)["name"] for parameter in operation["parameters"]}
        assert request.query.keys() <= known, f"unknown parameter among {list(request.query)}"
        body = json.dumps(request.body).encode() if request.body else None
        asked = MockRequest(
            "https://api.github.com", request.method, path, args=request.query, data=body
        )
        self._api.validate_request(asked)
        content = self._resolve(operation["responses"][str(status)])["content"]
        reply = self._completed(content["application/json"]["schema"], reply)
        self._api.validate_response(asked, MockResponse(json.dumps(reply).encode(), status))
        return reply

    def _resolve(self, schema):
        while "$ref" in schema:
            keys, schema = schema["$ref"].split("/")[1:], self._document
            for key in keys:
                schema = schema[key]
        return schema

    def _completed(self, schema, value):
        schema = self._resolve(schema)
        if isinstance(value, list) and "items" in schema:
            return [self._completed(schema["items"], item) for item in value]
        if not isinstance(value, dict):
            return value
        for part in schema.get("allOf", ()):
            value = self._completed(part, value)
        for choice in map(self._resolve, schema.get("oneOf", ())):
            fields = self._resolve(choice.get("allOf", [choice])[0]).get("properties", {})
            if value.get("type") in fields.get("type", {}).get("enum", ()):
                return self._completed(choice, value)
        fields = schema.get("properties", {})
        absent = (name for name in schema.get("required", ()) if name not in value)
        return {name: self._filler(fields.get(name, {})) for name in absent} | {
            name: self._completed(fields.get(name, {}), child) for name, child in value.items()
        }

    def _filler(self, schema):
        schema = self._resolve(schema)
        if choices := schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf"):
            return self._filler(choices[0])
        if schema.get("nullable") or not schema:
            return None
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("format") in _BY_FORMAT:
            return _BY_FORMAT[schema["format"]]
        return _BY_TYPE.get(schema.get("type"), self._completed(schema, {}))
