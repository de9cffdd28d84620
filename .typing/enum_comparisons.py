"""A mypy plugin: a state or kind may be compared with its enum's members, and never with bare text.

A StrEnum is a str, so mypy alone accepts `gate.state == "certifed"`.
"""

from collections.abc import Callable

from mypy.nodes import ComparisonExpr, Expression, ListExpr, SetExpr, StrExpr, TupleExpr
from mypy.plugin import MethodContext, Plugin
from mypy.types import Instance, LiteralType, Type, UnionType, get_proper_type

_COMPARISONS = (".__eq__", ".__ne__", ".__contains__")


def _enum_name(given: Type) -> str:
    match get_proper_type(given):
        case UnionType(items=items):
            return next(filter(None, map(_enum_name, items)), "")
        case LiteralType(fallback=instance) | (Instance() as instance) if instance.type.is_enum:
            return instance.type.name
    return ""


def _bare_texts(operand: Expression) -> list[str]:
    items = operand.items if isinstance(operand, (TupleExpr, ListExpr, SetExpr)) else [operand]
    return [item.value for item in items if isinstance(item, StrExpr)]


def _check(context: MethodContext) -> Type:
    types = (context.type, *(each for group in context.arg_types for each in group))
    name = next(filter(None, map(_enum_name, types)), "")
    if name and isinstance(comparison := context.context, ComparisonExpr):
        for text in (text for operand in comparison.operands for text in _bare_texts(operand)):
            _report(context, f'Compare with a member of {name}, not with "{text}"')
    return context.default_return_type


def _report(context: MethodContext, message: str) -> None:
    """While mypy tries `__contains__`, its watchers swallow every error."""
    errors = context.api.msg.errors
    watchers, errors._watchers = errors._watchers, []
    context.api.fail(message, context.context)
    errors._watchers = watchers


class EnumComparisons(Plugin):
    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        return _check if fullname.endswith(_COMPARISONS) else None


def plugin(version: str) -> type[Plugin]:
    return EnumComparisons
