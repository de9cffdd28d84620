import pytest

from ctx_tui.state.code.imports import ImportResolver, imported
from ctx_tui.state.repo.tree import Checkout

PATHS = [
    *("src/shop/__init__.py", "src/shop/tax.py", "src/shop/json.py", "src/shop/pay/__init__.py"),
    *("web/a.ts", "web/ui/index.tsx", "web/lib/util.js", "go.mod", "internal/pay/pay.go", "errors/e.go"),
    *("c/src/lib.rs", "c/src/a.rs", "c/src/b/mod.rs", "c/src/b/d.rs", "j/com/x/Cart.java", "inc/a.h"),
]


@pytest.mark.parametrize(
    ("path", "text", "targets"),
    [
        (
            "src/shop/pay/card.py",
            "from ..tax import (rate,\n cap)\nfrom . import x",
            ["src/shop/tax.py", "src/shop/pay/__init__.py"],
        ),
        (
            "tests/t.py",
            "import json, shop.tax as t\nfrom shop import pay",
            ["src/shop/tax.py", "src/shop/pay/__init__.py"],
        ),
        ("web/b.ts", "import a from './a.js'\nimport './ui'\nrequire('@/lib/util')\nimport 'a'", PATHS[4:7]),
        (
            "main.go",
            'import (\n\t"errors"\n\tp "x.io/shop/internal/pay"\n\t"y.io/errors"\n)',
            ["internal/pay"],
        ),
        (
            "c/src/b/e.rs",
            "use crate::{a::A, b::d};\nuse super::B;\nuse std::io;",
            ["c/src/a.rs", "c/src/b/d.rs", "c/src/b/mod.rs"],
        ),
        ("c/src/lib.rs", "pub mod a;", ["c/src/a.rs"]),
        ("j/App.java", "import static com.x.Cart.total;\nimport java.util.List;", ["j/com/x/Cart.java"]),
        ("m.c", '#include "a.h"\n#include <stdio.h>', ["inc/a.h"]),
    ],
)
def test_imports_lead_to_the_files_of_the_repository(tmp_path, path, text, targets):
    (tmp_path / "go.mod").write_text("module x.io/shop\n")
    resolver = ImportResolver(Checkout(tmp_path), PATHS)
    found = (resolver.target(path, name) for name in imported(path, text))
    assert list(dict.fromkeys(filter(None, found))) == targets
