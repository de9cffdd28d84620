"""The public names of a module, with their signatures and fields. Where they are defined is left out."""

import dataclasses
import enum
import inspect
import re
import typing

from surface.growth import REQUIRED, need


def _spelled(annotation):
    return re.sub(r"\b(\w+\.)+(?=\w)", "", inspect.formatannotation(annotation))


def _signature(function):
    signature, members = inspect.signature(function, eval_str=True), {}
    for place, parameter in enumerate((p for p in signature.parameters.values() if p.name != "self"), 1):
        is_rest = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        facts = {need(parameter.default is parameter.empty and not is_rest)}
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts.add(f"place {place}")
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts.add("by name")
        if parameter.annotation is not parameter.empty:
            facts.add(_spelled(parameter.annotation))
        members[f"({parameter.name})"] = facts
    if not inspect.isclass(function):
        members["returns"] = {_spelled(signature.return_annotation)}
    return members


def _class(name, value):
    if issubclass(value, enum.Enum):
        members = {f".{key}": {repr(member.value)} for key, member in value.__members__.items()}
        return {name: members | {"is": {"enum", *["str"] * issubclass(value, str)}}}
    is_port = typing.Protocol in value.__bases__
    members, methods = {"is": {"protocol" if is_port else "class"}}, {}
    if dataclasses.is_dataclass(value):
        members["is"] |= {"dataclass", *["frozen"] * value.__dataclass_params__.frozen}
    members |= {} if is_port else _signature(value)
    hints = typing.get_type_hints(value)
    for key in (key for key in {*dir(value), *hints} if not key.startswith("_")):
        attribute = getattr(value, key, None)
        if inspect.isroutine(attribute):
            members[f".{key}"] = {"method", *[REQUIRED] * is_port}  # an extension has to supply it
            methods[f"{name}.{key}"] = _signature(attribute)
        elif isinstance(attribute, property):
            members[f".{key}"] = _signature(attribute.fget)["returns"]
        else:
            members[f".{key}"] = {_spelled(hints.get(key, type(attribute)))}
    return {name: members} | methods


def _public(module):
    """`__all__`, or failing that all that is not imported from another project."""
    project = module.__name__.partition(".")[0]
    return getattr(module, "__all__", None) or [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and not inspect.ismodule(value)
        and getattr(value, "__module__", project).startswith(project)
    ]


def name_surface(module):
    surface = {}
    for name in _public(module):
        value, owner = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.isclass(value):
            surface |= _class(owner, value)
        elif inspect.isroutine(value):
            surface[owner] = _signature(value)
        else:
            surface[owner] = {"is": {_spelled(value)}}
    return surface
