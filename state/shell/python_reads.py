"""Whether a Python script can only read. Agents use one where a person would use `jq`."""

import ast

_MODULES = frozenset(
    """ast base64 collections csv datetime glob hashlib itertools json math os os.path pathlib platform
    pprint re statistics sys textwrap tomllib yaml""".split()
)
_POWERFUL = frozenset(
    """open eval exec getattr setattr delattr globals locals vars breakpoint help""".split()
)
"""The built-in functions that can write, or reach one that can."""
_ATTRIBUTES = frozenset(
    """Counter DOTALL DictReader I IGNORECASE JSONDecodeError M MULTILINE Path S __name__ abspath add
    append argv as_posix b64decode basename chain close compile count cwd date datetime decode
    dedent defaultdict dirname dumps encode end endswith executable exists exit extend find findall
    finditer fromisoformat fromtimestamp fullmatch get getcwd getenv getsize glob group groups
    hexdigest home index is_dir is_file isdigit isdir isfile isoformat items iterdir join keys
    listdir load loads lower lstrip match md5 mean median most_common name now parent parse
    partition parts path platform pop pprint python_version read read_bytes read_text reader
    readline readlines relative_to resolve rfind rglob rsplit rstrip safe_load search setdefault
    sha256 sort split splitext splitlines st_mtime st_size start startswith stat stderr stdin stem
    strftime strip sub suffix title total_seconds update upper values version version_info walk""".split()
)
"""None of these writes, on whichever object it is found."""
_READ_MODES = ("r", "rb", "rt")


def only_reads(script: str) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(script)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    harmless = {node.func for node in nodes if isinstance(node, ast.Call) and _opens_to_read(node)}
    imported = {node.name for node in nodes if isinstance(node, ast.alias)}
    attributes = _ATTRIBUTES - {"load"} if "yaml" in imported else _ATTRIBUTES  # `yaml.load` can run code
    if not imported & {"os", "os.path", "pathlib", "Path"} and not any(
        isinstance(node, ast.ImportFrom) and node.module != "collections" for node in nodes
    ):
        attributes |= {"replace"}  # only text has one, then
    return all(node in harmless or _is_allowed(node, attributes) for node in nodes)


def _is_allowed(node: ast.AST, attributes: frozenset[str]) -> bool:
    if isinstance(node, ast.Import):
        return _MODULES.issuperset(alias.name for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module in _MODULES - {"yaml"} and attributes.issuperset(
            alias.name for alias in node.names
        )
    if isinstance(node, ast.Attribute):
        return node.attr in attributes and isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Name):
        return node.id not in _POWERFUL and not node.id.startswith("__")
    return not isinstance(node, (ast.ClassDef, ast.Match))


def _opens_to_read(call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Name) or call.func.id != "open":
        return False
    modes = [*call.args[1:2], *(word.value for word in call.keywords if word.arg in ("mode", "opener", None))]
    return not any(isinstance(argument, ast.Starred) for argument in call.args) and all(
        isinstance(mode, ast.Constant) and mode.value in _READ_MODES for mode in modes
    )
