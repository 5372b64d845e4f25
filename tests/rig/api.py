"""A loopback GitHub API. Every request and reply is checked against GitHub's own description."""

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from openapi_schema_validator import OAS30Validator

from rig.loopback import serving_requests
from rig.repository import NAME, Repository
from rig.tools import tools

_REPO = "/repos/{owner}/{repo}"
_BOT = {"login": "github-actions[bot]", "type": "Bot"}
_LONGEST_BODY = 65_536  # which the description leaves out


@functools.cache
def _description() -> dict[str, Any]:
    return json.loads((tools() / "node/api.github.com.json").read_bytes())


def _resolved(node: dict[str, Any]) -> dict[str, Any]:
    if "$ref" not in node:
        return node
    return functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], _description())


def _validate(value: Any, schema: dict[str, Any]) -> None:
    OAS30Validator(schema | {"components": _description()["components"]}).validate(value)


def _least(schema: dict[str, Any], given: Any = None) -> Any:
    """`given`, filled up with whatever else the schema requires."""
    schema = _resolved(schema)
    if parts := schema.get("allOf"):
        return _least(parts[0], given)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _least(choices[0], given) if "type" not in schema else given
    if schema.get("type") == "array":
        return [_least(schema["items"], item) for item in given or ()]
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        names = {*schema.get("required", ()), *(given or ())}
        return {name: _least(fields.get(name, {}), (given or {}).get(name)) for name in names}
    if given is not None:
        return given
    text = "2026-01-05T03:00:00Z" if schema.get("format") == "date-time" else "x"
    plain = {"string": text, "integer": 1, "number": 1, "boolean": False}.get(schema.get("type"))
    return schema["enum"][0] if "enum" in schema else plain


class FakeApi:
    def __init__(self, repository: Repository):
        self.comments: dict[int, dict[str, Any]] = {}
        self.issues: list[dict[str, Any]] = []
        self._merged: list[dict[str, Any]] = []
        self._events: dict[int, list[dict[str, Any]]] = {}
        self.reactions: list[str] = []
        self.labels: list[str] = []
        self.writers = {"maintainer"}
        self.pull = {"branch": "change", "owner": NAME}
        self.after_reaction = lambda: None
        self.writes: list[str] = []
        self._repository, self._faults, self._ids = repository, [], itertools.count(100)

    @contextlib.contextmanager
    def running(self) -> Iterator["FakeApi"]:
        with serving_requests(self._answer) as self.url:
            yield self
        assert not self._faults, self._faults

    def _answer(self, method: str, target: str, body: bytes) -> tuple[int, Any]:
        try:
            return self._checked(method, urlsplit(target), json.loads(body or "null"))
        except Exception as error:
            self._faults.append(f"{method} {target}: {error!r:.500}")
            return 400, {"message": "not in GitHub's description"}

    def _checked(self, method: str, url: Any, sent: Any) -> tuple[int, Any]:
        for (verb, template), handle in self._routes().items():
            pattern = re.sub(r"\{\w+\}", "([^/]+)", _REPO + template)
            if verb == method and (found := re.fullmatch(pattern, url.path)):
                operation = _description()["paths"][_REPO + template][verb.lower()]
                known = {_resolved(each)["name"] for each in operation["parameters"]}
                assert f"{found[1]}/{found[2]}" == NAME and parse_qs(url.query).keys() <= known
                if sent is not None:
                    _validate(
                        sent, operation["requestBody"]["content"]["application/json"]["schema"]
                    )
                    assert len(sent.get("body", "")) <= _LONGEST_BODY
                    self.writes.append(f"{method} {template}")
                status = 201 if method == "POST" else 200
                content = _resolved(operation["responses"][str(status)])["content"]
                schema = content["application/json"]["schema"]
                reply = _least(schema, handle(sent, *map(unquote, found.groups()[2:])))
                _validate(reply, schema)
                return status, reply
        raise LookupError("no such call")

    def _routes(self) -> dict[tuple[str, str], Any]:
        comments, comment = "/issues/{issue_number}/comments", "/issues/comments/{comment_id}"
        return {
            ("GET", comments): lambda _, number: self.comments_on(int(number)),
            ("POST", comments): self._add_comment,
            ("PATCH", comment): lambda sent, id: self.comments[int(id)].__ior__(sent),
            ("POST", f"{comment}/reactions"): self._react,
            ("GET", "/issues/{issue_number}/labels"): lambda *_: [{"name": n} for n in self.labels],
            ("GET", "/issues/{issue_number}/events"): lambda _, number: self._events[int(number)],
            ("GET", "/issues"): lambda _: self.issues,
            ("POST", "/issues"): self._open_issue,
            ("GET", "/collaborators/{username}/permission"): self._permission,
            ("GET", "/pulls"): lambda _: self._merged,
            ("GET", "/pulls/{pull_number}"): self._pull,
            ("GET", "/compare/{basehead}"): self._compare,
            ("GET", "/commits/{ref}"): lambda _, ref: {"sha": self._repository.head(ref)},
        }

    def merge(self, number: int, commit: str, label: str) -> None:
        merged_at = "2026-01-05T03:00:00Z"
        self._merged.append({"number": number, "labels": [{"name": label}], "merged_at": merged_at})
        self._events[number] = [{"event": "merged", "commit_id": commit}]

    def comments_on(self, number: int) -> list[dict[str, Any]]:
        return [c for c in self.comments.values() if c["issue_url"].endswith(f"/{number}")]

    def _add_comment(self, sent: Any, number: str) -> dict[str, Any]:
        id, issues = next(self._ids), f"{self.url}/repos/{NAME}/issues"
        own = {"id": id, "url": f"{issues}/comments/{id}", "issue_url": f"{issues}/{number}"}
        return self.comments.setdefault(id, sent | own | {"user": _BOT})

    def _open_issue(self, sent: Any) -> dict[str, Any]:
        number = next(self._ids)
        own = {"number": number, "url": f"{self.url}/repos/{NAME}/issues/{number}", "user": _BOT}
        self.issues.append(sent | own)
        return self.issues[-1]

    def _react(self, sent: Any, _: str) -> dict[str, Any]:
        self.reactions.append(sent["content"])
        self.after_reaction()
        return sent

    def _permission(self, _: None, login: str) -> dict[str, Any]:
        return {"permission": "write" if login in self.writers else "read"}

    def _pull(self, _: None, number: str) -> dict[str, Any]:
        branch, owner = self.pull["branch"], self.pull["owner"]
        head = {"ref": branch, "label": f"{owner.partition('/')[0]}:{branch}"}
        head |= {"sha": self._repository.head(branch), "repo": {"full_name": owner}}
        return {"number": int(number), "state": "open", "head": head, "base": {"ref": "main"}}

    def _compare(self, _: None, both: str) -> dict[str, Any]:
        return {
            "merge_base_commit": {"sha": self._repository.git("merge-base", *both.split("..."))}
        }
