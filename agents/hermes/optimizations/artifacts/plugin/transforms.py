"""The Python implementation of agents/_shared/request-transforms.ts. A test compares the results of the two."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

Fields = dict[str, Any]
Content = str | list[Fields]

SCHEMA_MAP_KEYWORDS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
SUBSCHEMA_KEYWORDS = (
    *("items", "prefixItems", "additionalProperties", "propertyNames", "contains"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
)
MERGEABLE_ROLES = ("system", "developer", "user", "assistant")
TEXT_PART_TYPES = ("text", "input_text", "output_text")
TEXT_SEPARATOR = "\n\n"


def transform_request(body: Fields, transforms: Fields) -> None:
    """Apply `transforms` in place to the `body` of a chat completions, Responses or Messages request."""
    for old_name, new_name in transforms.get("renameFields", {}).items():
        if old_name in body:
            body[new_name] = body.pop(old_name)
    for path in transforms.get("omitFields", []):
        omit_field(body, path.split("."))
    for path, value in transforms.get("setFields", {}).items():
        set_field(body, path.split("."), value)
    for schema in list_tool_schemas(body):
        for keyword in transforms.get("omitToolSchemaKeywords", []):
            schema.pop(keyword, None)
    for name in ("messages", "input"):
        if isinstance(body.get(name), list):
            body[name] = transform_messages(body[name], transforms)


def list_objects(items: object) -> list[Fields]:
    """Return the mappings in `items`, or nothing if it is not a list."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def omit_field(parent: object, path: list[str]) -> None:
    segment, *rest = path
    if segment == "*":
        for item in list_objects(parent) if rest else []:
            omit_field(item, rest)
    elif isinstance(parent, dict) and segment in parent:
        if rest:
            omit_field(parent[segment], rest)
        else:
            del parent[segment]


def set_field(parent: Fields, path: list[str], value: object) -> None:
    for segment in path[:-1]:
        if not isinstance(parent.get(segment), dict):
            parent[segment] = {}
        parent = parent[segment]
    parent[path[-1]] = value


def list_tool_schemas(body: Fields) -> list[Fields]:
    tools = [tool.get("function", tool) for tool in list_objects(body.get("tools"))]
    roots = list_objects([tool.get("parameters", tool.get("input_schema")) for tool in tools])
    return [schema for root in roots for schema in iterate_subschemas(root)]


def iterate_subschemas(schema: Fields) -> Iterator[Fields]:
    yield schema
    children = [child for keyword in SCHEMA_MAP_KEYWORDS for child in (schema.get(keyword) or {}).values()]
    for value in map(schema.get, SUBSCHEMA_KEYWORDS):
        children += value if isinstance(value, list) else [value]
    for child in list_objects(children):
        yield from iterate_subschemas(child)


def transform_messages(messages: list[Fields], transforms: Fields) -> list[Fields]:
    if transforms.get("toolCallIdFormat"):
        for message in messages:
            reformat_tool_call_ids(message)
    if transforms.get("toolResultNames"):
        add_tool_result_names(messages)
    if transforms.get("toolResultsAsUserMessages"):
        messages = [convert_tool_result(message) for message in messages]
    if transforms.get("assistantAfterToolResult"):
        messages = insert_assistant_messages(messages)
    if transforms.get("mergeConsecutiveMessages"):
        messages = merge_consecutive_messages(messages)
    # A Responses item without a role, such as a function call, has no content.
    for message in (message for message in messages if "role" in message):
        if transforms.get("stringContent") and is_text_only(message.get("content")):
            message["content"] = TEXT_SEPARATOR.join(part["text"] for part in message["content"])
        if transforms.get("nonNullContent") and message.get("content") is None:
            message["content"] = ""
    return messages


def reformat_tool_call_ids(message: Fields) -> None:
    """A call and its result get the same id, because the new id is a function of the old one."""
    blocks = list_objects(message.get("content"))
    for owner, name in [
        (message, "tool_call_id"),
        (message, "call_id"),
        *((call, "id") for call in list_objects(message.get("tool_calls"))),
        *((block, "id" if block.get("type") == "tool_use" else "tool_use_id") for block in blocks),
    ]:
        call_id = owner.get(name)
        if isinstance(call_id, str) and not re.fullmatch("[a-zA-Z0-9]{9}", call_id):
            owner[name] = sha256(call_id.encode()).hexdigest()[:9]


def add_tool_result_names(messages: list[Fields]) -> None:
    names_by_id: dict[str, str] = {}
    for message in messages:
        for call in list_objects(message.get("tool_calls")):
            names_by_id[call["id"]] = call["function"]["name"]
        if message.get("role") == "tool" and message.get("tool_call_id") in names_by_id:
            message.setdefault("name", names_by_id[message["tool_call_id"]])


def convert_tool_result(message: Fields) -> Fields:
    if message.get("role") != "tool":
        return message
    heading = f"Result of tool call {message['tool_call_id']}:"
    return {"role": "user", "content": concatenate_content(heading, message.get("content"))}


def insert_assistant_messages(messages: list[Fields]) -> list[Fields]:
    result: list[Fields] = []
    for message in messages:
        if message.get("role") == "user" and result and result[-1].get("role") == "tool":
            result.append({"role": "assistant", "content": "I have the tool results."})
        result.append(message)
    return result


def merge_consecutive_messages(messages: list[Fields]) -> list[Fields]:
    merged: list[Fields] = []
    for message in messages:
        previous = merged[-1] if merged else {}
        role = message.get("role")
        # A message with tool calls must stay directly before their results.
        if role in MERGEABLE_ROLES and previous.get("role") == role and previous.get("tool_calls") is None:
            previous.update(message, content=concatenate_content(previous.get("content"), message.get("content")))
        else:
            merged.append(message)
    return merged


def concatenate_content(first: Content | None, second: Content | None) -> Content:
    """Join two strings to a string, and anything else to a list of parts."""
    contents = [content for content in (first, second) if content]
    texts = [content for content in contents if isinstance(content, str)]
    if len(texts) == len(contents):
        return TEXT_SEPARATOR.join(texts)
    types = [part.get("type") for content in contents for part in list_objects(content)]
    text_type = next((part_type for part_type in types if part_type in TEXT_PART_TYPES), "text")
    part_lists = [[{"type": text_type, "text": item}] if isinstance(item, str) else item for item in contents]
    return [part for parts in part_lists for part in parts]


def is_text_only(content: object) -> bool:
    return isinstance(content, list) and all(
        isinstance(part, dict) and part.get("type") in TEXT_PART_TYPES for part in content
    )
