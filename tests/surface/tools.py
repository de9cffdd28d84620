"""The MCP tools and their arguments, as the real server lists them."""

from surface.growth import ANY_TEXT, need


def _accepted(schema, definitions):
    if "$ref" in schema:
        return _accepted(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return {fact for option in schema["anyOf"] for fact in _accepted(option, definitions)}
    if "enum" in schema or "const" in schema:
        return {f"choice {choice!r}" for choice in schema.get("enum") or [schema["const"]]}
    if schema["type"] == "array":
        return {f"array of {fact}" for fact in _accepted(schema["items"], definitions)}
    return {ANY_TEXT if schema["type"] == "string" else schema["type"]}


def arguments_of(schema):
    return {
        name: {need(name in schema.get("required", ())), *_accepted(value, schema.get("$defs"))}
        for name, value in schema.get("properties", {}).items()
    }


async def tool_surface(client):
    return {tool.name: arguments_of(tool.input_schema) for tool in (await client.list_tools()).tools}
