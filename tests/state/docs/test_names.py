"""Stale is a name that the repository declared when the doc gained it, and no longer has in that role."""

import random
import shutil

import pytest

from support.shop import SHOP, edit, fence, findings, move, written

ROUND = edit("def round_total", "def round_sum")
FLAG = edit("--dry-run", "--dry-mode")
PAGE = move("docs/1.guide/2.paying.md", "docs/1.guide/3.payments.md")
STALE = {
    "a bare symbol": ("Call `round_total`.", ROUND, "round_total", "round_sum"),
    "a bare symbol with two heirs": (
        "Call `round_total`.",
        edit("def round_total", "def round_totals(): ...\ndef round_total_for_cart"),
        *("round_total", ""),
    ),
    "a symbol whose place an older one takes": (
        "Call `round_total`.",
        edit("def round_total", "def OpenTill"),
        *("round_total", ""),
    ),
    "an import": (fence("python", "from shop.pay import round_total"), ROUND, "round_total", "round_sum"),
    "a member that another class has": ("See `Cart.weigh`.", edit("def weigh", "def mass"), "weigh", "mass"),
    "a parameter": ("Use `round_total(x, ndigits=1)`.", edit("ndigits", "digits"), "ndigits", "digits"),
    "a parameter that its function uses": (
        "Use `round_total(amount=1)`.",
        lambda repo: repo.write("shop/pay.py", repo.read("shop/pay.py").replace("amount", "gross")),
        *("amount", "gross"),
    ),
    "a symbol under a numbered heading": (
        "## 2.1.3 Sums\n\nCall `round_total`.",
        ROUND,
        "round_total",
        "round_sum",
    ),
    "a symbol in a tool for migrations": (
        "# shop-migrate\n\nCall `round_total`.",
        ROUND,
        "round_total",
        "round_sum",
    ),
    "a heading that is a signature": ("### round_total(amount)", ROUND, "round_total", "round_sum"),
    "a call in a block of no language": (
        fence("", "shop.pay.round_total(1)"),
        ROUND,
        "round_total",
        "round_sum",
    ),
    "a setting that an example only sets": (
        fence("python", "SHOP_TILL_PORT = 1"),
        edit("SHOP_TILL_PORT", "SHOP_TILL_GATE", "shop/desk.py"),
        *("SHOP_TILL_PORT", "SHOP_TILL_GATE"),
    ),
    "a link to our own source": (
        "See [`round_total()`](https://github.com/us/shop/blob/v1/shop/pay.py).",
        *(ROUND, "round_total", "round_sum"),
    ),
    "a script that makes something": (
        "CI will generate the docs using `scripts/lint.sh`.",
        move("scripts/lint.sh", "scripts/check.sh"),
        *("scripts/lint.sh", "scripts/check.sh"),
    ),
    "a table of settings": (
        fence("toml", "[tool.shop.retry-limit]"),
        edit("retry-limit", "retry-cap"),
        *("retry-limit", "retry-cap"),
    ),
    "a symbol whose opposite takes its place": (
        "Call `fetch_rates`.",
        edit("def fetch_rates", "def no_fetch_rates"),
        *("fetch_rates", ""),
    ),
    "a flag in a table": ("| a |\n|---|\n| `--dry-run` |", FLAG, "--dry-run", "--dry-mode"),
    "a subcommand": (fence("sh", "$ shop refund 3"), edit('"refund"', '"repay"'), "refund", "repay"),
    "a variable": ("Set SHOP_TOKEN.", edit("SHOP_TOKEN", "SHOP_KEY"), "SHOP_TOKEN", "SHOP_KEY"),
    "a key": (fence("toml", "retry-limit = 3"), edit("retry-limit", "retry-cap"), "retry-limit", "retry-cap"),
    "a script": ("`npm run build:web`", edit("d:web", "d:app", "package.json"), "build:web", "build:app"),
    "a tox environment": ("`tox -e fix_lint`", edit("fix_lint", "fix", "tox.ini"), "fix_lint", "fix"),
    "a version": ("It requires Python 3.9.", edit("3.9", "3.11", "pyproject.toml"), "3.9", "3.11"),
    "a default": ("`--page-size` defaults to 20.", edit("=20", "=50"), "20", "50"),
    "a default in a table": (
        "| Option | Default |\n|---|---|\n| `retries` | `3` |",
        edit("retries: 3", "retries: 5", "shop/open.js"),
        *("3", "5"),
    ),
    "a default under its heading": ("## `--page-size`\n\n**Default**: `20`", edit("=20", "=50"), "20", "50"),
    "an option of a script": (
        fence("js", "open({ prettyPrint: true });"),
        edit("prettyPrint", "prettyShow", "shop/open.js"),
        *("prettyPrint", "prettyShow"),
    ),
    "a flag whose variable is left": (
        "Pass `--dry-run`.",
        edit('"--dry-run", action', '"--dry-runs", dest="dry_run", action'),
        *("--dry-run", "--dry-runs"),
    ),
    "a flag whose parameter is left": (
        "Pass `--as-of`.",
        edit("--as-of", "--until", "shop/report.py"),
        *("--as-of", "--until"),
    ),
    "a flag that is looked for by hand": (
        "Pass `--no-cache`.",
        edit("--no-cache", "--no-caches", "shop/report.py"),
        *("--no-cache", "--no-caches"),
    ),
    "a flag of Go whose word is left": (
        "Pass `--region`.",
        edit('"region", ""', '"regions", ""', "shop/flags.go"),
        *("--region", "--regions"),
    ),
    "a package of Go": (
        fence("go", 'import "github.com/us/shop/v2/tools/gen"'),
        move("tools/gen", "tools/make"),
        *("tools/gen", "tools/make"),
    ),
    "a link to a folder": (
        "See [it](../tools/gen).",
        move("tools/gen", "tools/x"),
        "../tools/gen",
        "../tools/x",
    ),
    "a method that is now a function": (
        "Call `Till::sum`.",
        edit("impl Till {\n    fn sum() {}\n}", "fn sum() {}", "shop/till.rs"),
        *("sum", ""),
    ),
    "an included file": (
        fence("js", "{{#include ../shop/open.js}}"),
        move("shop/open.js", "web/open.js"),
        *("../shop/open.js", "../web/open.js"),
    ),
    "a link of a site": ("See [it](/guide/paying).", PAGE, "/guide/paying", "/guide/payments"),
    "a link's definition": ("See [it].\n\n[it]: /guide/paying", PAGE, "/guide/paying", "/guide/payments"),
    "a link in capitals": (
        "See [it](/guide/paying).",
        move("docs/1.guide/2.paying.md", "docs/1.guide/HowToPay.md"),
        *("/guide/paying", "/guide/HowToPay"),
    ),
    "an anchor": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("Card fees", "Card costs", "docs/1.guide/2.paying.md"),
        *("card-fees", "card-costs"),
    ),
    "any punctuation": (
        "See `web/[id] (old)+page.ts`.",
        move("web/[id] (old)+page.ts", "web/page.ts"),
        *("web/[id] (old)+page.ts", "web/page.ts"),
    ),
    "a drawing": (
        fence("", "shop/", "├── __init__.py", "└── pay.py  # money"),
        move("shop/pay.py", "shop/money.py"),
        *("pay.py", "shop/money.py"),
    ),
    "a snippet of MkDocs": (
        fence("js", '--8<-- "shop/open.js"'),
        move("shop/open.js", "web/open.js"),
        *("shop/open.js", "web/open.js"),
    ),
    "a variable in a program's help": (
        fence("", "--token value  [$SHOP_TOKEN]"),
        edit("SHOP_TOKEN", "SHOP_KEY"),
        *("SHOP_TOKEN", "SHOP_KEY"),
    ),
    "a call in plain prose": ("Then round_total() runs.", ROUND, "round_total", "round_sum"),
    "a variable in italics": ("Set *SHOP_TOKEN*.", edit("SHOP_TOKEN", "SHOP_KEY"), "SHOP_TOKEN", "SHOP_KEY"),
    "a class given by its path": (
        fence("python", 'CART = "shop.pay.Parcel"'),
        edit("class Parcel", "class Parcels"),
        *("Parcel", "Parcels"),
    ),
    "a range of versions": (
        "It supports Python 3.9 to 3.12.",
        edit("3.9", "3.10", "pyproject.toml"),
        "3.9",
        "3.10",
    ),
    "the top of a drawing": (
        fence("", "tools/gen/", "├── README.md", "└── root.go"),
        move("tools/gen", "tools/make"),
        *("tools/gen", "tools/make"),
    ),
    "a class that its package now offers": (
        "Make a `shop.pay.Parcel`.",
        lambda repo: (
            edit("class Parcel:", "if True:")(repo),
            repo.write("shop/_post.py", "class Parcel: ...\n"),
            repo.write("shop/__init__.py", "from ._post import Parcel\n"),
        ),
        *("shop.pay.Parcel", "shop.Parcel"),
    ),
    "a symbol that left its file": (
        "`shout()` in `lib/text.py` is loud.",
        lambda repo: (repo.append("app/tax.py", repo.read("lib/text.py")), repo.write("lib/text.py", "")),
        *("shout", "in app/tax.py"),
    ),
}
QUIET = {
    "another tool's flag": (fence("sh", "rsync --dry-run a b"), FLAG),
    "an example's own function": (fence("python", "def round_total(): ...", "round_total()"), ROUND),
    "the reader's own file": ("Edit `package.json`.", lambda repo: repo.remove("package.json")),
    "an alias that works": ("Call `round_total`.", edit("def round_total", "round_total = 1\ndef round_sum")),
    "another package's name": ("Take `round_total` from `money`.", ROUND),
    "another package's member": ("Call `Decimal.round_total`.", ROUND),
    "a name that a new library may give": (
        "Use the `fetch_rates` filter.",
        lambda repo: (edit('"a"', '"a", "rates"', "pyproject.toml")(repo), repo.write("shop/pay.py", "")),
    ),
    "a heading that is now quoted": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("## Card", "> ## Card", "docs/1.guide/2.paying.md"),
    ),
    "a key of the reader's choosing": (
        fence("yaml", "target_kind: a"),
        edit("target_kind", "b", "shop/open.js"),
    ),
    "a key that a library now spells": (
        "See `image.digest`.",
        edit('"image.digest"', "oci.DIGEST", "shop/open.js"),
    ),
    "a link that could mean anything": (
        "See [it](your-page.md), [this](#top), [that](api/README.md), [the issues](../../issues).",
        ROUND,
    ),
    "a page that a build writes": (
        "See [it](options.md).",
        lambda repo: repo.write("build.py", 'open("docs/options.md", "w")\n'),
    ),
    "an anchor that a component makes": ('# Use\n\n<Step title="First run">\n\nSee [it](#first-run).', ROUND),
    "another package's import": (fence("python", "from money.rates import Table", "import shop_x.y"), ROUND),
    "a flag that is only somewhat like ours": ("Pass `--page-count`.", ROUND),
    "a program that moved out": (
        "It writes `gen/root.go`, and takes `--author`.",
        lambda repo: repo.git("rm", "-r", "tools"),
    ),
    "an installer that moved out": (
        fence("sh", "python3 get-shop.py"),
        lambda repo: repo.remove("get-shop.py"),
    ),
    "the reader's own test": (fence("sh", "shop --file ./test/setup.js"), move("test/setup.js", "test/a.js")),
    "a dependency's file": ("See [it](https://github.com/them/money/blob/main/shop/rates.go).", ROUND),
    "a heading that gains an anchor": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("## Card fees", '## <a id="fees"></a> `Card` fees', "docs/1.guide/2.paying.md"),
    ),
    "a section about what once was": (
        "## `round_total`\n\nThere used to be one.\n\nSee `round_total`.\n\n## More",
        ROUND,
    ),
    "a library's flag in a text of help": (
        fence("", "  -a, --author string   who"),
        lambda repo: repo.remove("tools/gen/root.go"),
    ),
    "a badge": ('# Use\n\n<a href="#ideas-ann" title="Ideas">x</a>', ROUND),
    "a badge in Markdown": ('# Use\n\n[💬](#question-ann "Questions")', ROUND),
    "a path in a program's output": (
        fence("console", "$ shop check", "checked tools/gen/root.go"),
        lambda repo: repo.remove("tools/gen/root.go"),
    ),
    "a method of an unknown object": (
        fence("python", "bank.fetch_rates()"),
        edit("def fetch_rates():", "if True:"),
    ),
    "a key that gets its prefix in the code": (
        "Set `image.digest`.",
        edit('"image.digest"', '"image.tag", "image." + suffix("digest")', "shop/open.js"),
    ),
    "a key that a template still reads": (
        "Set `retry-limit`.",
        lambda repo: (edit('"retry-limit"', "")(repo), repo.write("shop/templates/a.rst", "retry-limit\n")),
    ),
    "an entry under a heading of changes": (
        "## Changes\n\n- Added `fetch_rates`.\n\n## Use",
        edit("def fetch_rates():", "if True:"),
    ),
    "the reader's own tree": (
        fence("", "myproject/", "├── scripts", "│   └── lint.sh"),
        lambda repo: repo.remove("scripts/lint.sh"),
    ),
    **{
        f"an entry under {title}": (f"## {title}\n\nCall `round_total`.\n\n## Use", ROUND)
        for title in (
            "2.1 (2020)",
            "1.2.0 Fixes",
            "1.2 \u2013 May",
            "Shop changelog",
            "v1 to v2 migration",
            "How to migrate",
        )
    },
    "a traceback": (fence("", "Traceback (most recent call last):", "  shop.pay.round_total(1)"), ROUND),
    "the reader's own constant": (fence("python", 'SHOP_TOKEN = "x"'), edit("SHOP_TOKEN", "SHOP_KEY")),
    "a usual file that we once read": (
        "Edit your `tsconfig.json`.",
        edit('"tsconfig.json"', "", "shop/desk.py"),
    ),
    "a link to another project's source": (
        "As [`round_total()`](https://github.com/them/bank/blob/v1/sum.py) does.",
        ROUND,
    ),
    "a file that a command makes": (
        "It will create a script at `scripts/lint.sh`.",
        lambda repo: repo.remove("scripts/lint.sh"),
    ),
    "a key that the code joins": (
        "See `shop:pay`.",
        edit('"shop:pay"', 'join("shop", "pay")', "shop/open.js"),
    ),
    "a concept that was once a class": (
        "Each `Parcel` is weighed.",
        edit("class Parcel:", "parcel = {}\nclass Box:"),
    ),
    "a module that an alias reaches": (
        "Call `shop.pay.round_total`.",
        lambda repo: (
            repo.write("shop/till/__init__.py", ""),
            repo.git("mv", "shop/pay.py", "shop/till/pay.py"),
            repo.write("shop/__init__.py", "from .till import pay\n"),
        ),
    ),
    "a symbol that we only quoted": ("Wrap it in `useEffect`.", edit("useEffect", "x", "shop/open.js")),
    "a name that only a chore had": ("Make a `DemoUser`.", lambda repo: repo.write("scripts/load.py", "")),
    "a dependency's variable": ("Set `MONEY_LOCALE`.", edit('use("MONEY_LOCALE")', "", "shop/flags.go")),
    "output after another prompt": (
        fence("", "> shop find", "tools/gen/root.go"),
        lambda repo: repo.remove("tools/gen/root.go"),
    ),
    "a function that moved within a package of Go": (
        fence("go", "shop.OpenTill()"),
        lambda repo: (repo.write("till.go", repo.read("shop.go")), repo.write("shop.go", "package shop\n")),
    ),
    "an option of a file that left": ("Pass `prettyPrint`.", lambda repo: repo.remove("shop/open.js")),
    "a name that the guide went on to use more": (
        "Call `fetch_rates`.",
        lambda repo: (
            edit("def fetch_rates():", "if True:")(repo),
            repo.commit(),
            repo.append("docs/use.md", "\nThe plugin's `fetch_rates` is quick.\n"),
        ),
    ),
    "a heading that gains a component": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("Card fees", 'Card fees <Badge text="new" />', "docs/1.guide/2.paying.md"),
    ),
    "a heading that gains a tag": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("Card fees", "Card fees [beta]", "docs/1.guide/2.paying.md"),
    ),
    "a heading that is now included": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("## Card fees", "<!-- include: fees.md -->", "docs/1.guide/2.paying.md"),
    ),
    "a name that a new import may give": (
        "Call `fetch_rates`.",
        edit("def fetch_rates():", "import rates\nif True:"),
    ),
    "another package's object": ("Call {func}`money.tools.round_total`.", ROUND),
    "a package of Go whose namesake file goes": (
        fence("go", "shop.OpenTill()"),
        move("shop.go", "till.go"),
    ),
    "a heading with optional arguments": ("## pay(a[, b][, c])\n\nSee [it](#paya-b-c).", ROUND),
    "the reader's own script": (fence("sh", "npm test"), edit(',\n"test": "vitest"', "", "package.json")),
    "a name just after its removal": ("The clean-up removed `round_total`.", ROUND),
    "a list of what is past": ("These are deprecated:\n\n- `round_total`\n- `x`", ROUND),
    "a task still to do": ("- [ ] Rename `round_total`", ROUND),
    "a name that the examples take from elsewhere": (
        "Call `round_total`.\n\n" + fence("python", "from money.tools import round_total"),
        ROUND,
    ),
    "another package's keyword": (
        fence("python", "from money import round_total", "round_total(1, ndigits=2)"),
        edit("ndigits", "digits"),
    ),
    "a name from the example's own file": (
        fence("js", 'import { OpenTill } from "./till";'),
        edit("OpenTill", "A", "shop.go"),
    ),
    "a variable that an example only reads": (
        fence("yaml", "key: ${SHOP_TOKEN}"),
        edit("SHOP_TOKEN", "SHOP_KEY"),
    ),
    "a variable that a new library may read": (
        "Set SHOP_TOKEN.",
        lambda repo: (
            edit('"a"', '"a", "b"', "pyproject.toml")(repo),
            edit('os.environ["SHOP_TOKEN"], ', "")(repo),
        ),
    ),
    "a key that our own benchmarks command reads": (
        "Set `retry-limit`.",
        lambda repo: (
            edit(', {}.get("retry-limit")', "")(repo),
            repo.write("src/benchmarks/run.py", 'config.get("retry-limit")\n'),
        ),
    ),
    "a path that a program printed": (
        fence("", "1. tools/gen/root.go"),
        lambda repo: repo.remove("tools/gen/root.go"),
    ),
    "a target run outside the repository": (
        fence("sh", "cd /usr/ports/shop && tox -e fix_lint"),
        edit("fix_lint", "fix", "tox.ini"),
    ),
    "what a feature needs": (
        "This rule is of no use for Python 3.9+.",
        edit("3.9", "3.11", "pyproject.toml"),
    ),
    "what an old release needs": ("- 1.x requires Python 3.9+", edit("3.9", "3.11", "pyproject.toml")),
    "a route whose file has dots for slashes": (
        "See [it](/guide/paying).",
        lambda repo: (
            repo.remove("docs/1.guide/2.paying.md"),
            repo.write("docs/routes/guide.paying.tsx", ""),
        ),
    ),
    "a heading that gains an emoji": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("## Card fees", "## Card fees :bulb:", "docs/1.guide/2.paying.md"),
    ),
    "a heading that becomes an anchor of kramdown": (
        "See [it](1.guide/2.paying.md#card-fees).",
        edit("## Card fees", "## Cost\n\n{: .note #card-fees}", "docs/1.guide/2.paying.md"),
    ),
    "a sentence about the past": ("`round_total` was removed.", ROUND),
    "a name that was never ours": ("Call `os_walk` with `--frob`.", ROUND),
    "everyone's variable": ("Set `ALL_PROXY`.", edit("ALL_PROXY", "x")),
    "a page that only changed its number": (
        "See [it](/guide/paying).",
        move("docs/1.guide/2.paying.md", "docs/1.guide/5.paying.md"),
    ),
    "a page that is now built": (
        "See [it](1.guide/2.paying.md).",
        lambda repo: (repo.git("rm", "docs/1.guide/2.paying.md"), repo.write(".gitignore", "2.paying.md")),
    ),
}


@pytest.mark.parametrize("case", STALE)
def test_a_lost_name_is_stale_and_has_its_successor(repo, case):
    text, change, *expected = STALE[case]
    written(repo, text)
    change(repo)
    repo.commit()
    assert findings(repo) == [tuple(expected)]


@pytest.mark.parametrize("case", QUIET)
def test_a_name_that_is_not_ours_or_not_gone_is_quiet(repo, case):
    text, change = QUIET[case]
    written(repo, f"{text}\n\nRun `make lint`.")
    change(repo)
    repo.replace("Makefile", "lint:", "check:")
    repo.commit()
    assert findings(repo) == [("lint", "check")]


@pytest.mark.parametrize(
    ("doc", "text"),
    [
        ("docs/use.rst", "Use\n===\n\nCall :func:`~shop.pay.round_total`."),
        ("docs/use.md", "Call {func}`shop.pay.round_total`."),
        ("docs/use.mdx", "<Tab>\n    Call `round_total`.\n</Tab>"),
        (".claude/skills/pay/SKILL.md", "Call `round_total`."),
        ("shop/README.md", "Call `round_total`."),
        ("Configurations.md", "Call `round_total`."),
        ("README", "Call `round_total`."),
        ("shop/README.txt", "Call `round_total`."),
        ("PAYING.md", "Call `round_total`."),
        ("shop/TUTORIAL.md", "Call `round_total`."),
    ],
)
def test_each_format_and_place_is_read_by_default(repo, doc, text):
    written(repo, text, doc)
    ROUND(repo)
    assert repo.doc(doc)["status"] == "stale"


def test_a_link_to_a_file_that_was_already_gone_is_traced(repo):
    written(repo, "Nothing yet.")
    repo.git("mv", "shop/pay.py", "shop/money.py")
    repo.commit()
    repo.write("docs/use.md", "See [it](../shop/pay.py).\n")
    repo.commit()
    assert findings(repo) == [("../shop/pay.py", "../shop/money.py")]


@pytest.mark.parametrize(
    ("doc", "opening"), [("docs/pay-triage.md", ""), ("docs/pay.md", "# Pay\n\n**Status:** approved\n\n")]
)
def test_a_working_record_may_name_what_is_gone(repo, doc, opening):
    written(repo, f"{opening}Call `round_total`.", doc)
    ROUND(repo)
    assert findings(repo, doc) == []


def test_a_readme_with_a_status_is_no_record(repo):
    written(repo, "**Status:** alpha\n\nCall `round_total`.", "README.md")
    ROUND(repo)
    assert findings(repo, "README.md") == [("round_total", "round_sum")]


@pytest.mark.parametrize(
    ("link", "is_stale"),
    [("../go.mod", True), ("../../../a.md", True), ("../../issues", False), ("../../../till", False)],
)
def test_above_the_root_lie_only_the_forges_own_pages(repo, link, is_stale):
    written(repo, f"See [it]({link}).", "README.md")
    assert bool(findings(repo, "README.md")) == is_stale


def test_a_translation_is_left_to_follow_its_original(repo):
    for folder in ("de-DE", "go"):
        repo.write(f"docs/{folder}/use.md", "Call `round_total`.\n")
    written(repo, "Call `round_total`.")
    ROUND(repo)
    assert repo.doc("docs/de-DE/use.md")["reason"] == "is a translation of docs/use.md"
    broken = [doc["path"] for doc in repo.json("docs", "status", "--since", "HEAD", code=1)]
    assert broken == ["docs/use.md", "docs/go/use.md"]


@pytest.mark.parametrize("doc", ["docs/use.adoc", "docs/use.qmd", "README.org"])
def test_a_doc_that_cannot_be_read_says_so(repo, doc):
    written(repo, "Call `round_total`.", doc)
    assert "cannot be read" in repo.doc(doc)["reason"]


def test_a_name_that_is_swapped_in_one_place_has_no_successor(repo):
    repo.write("shop/keys.py", 'KEYS = [\n    os.getenv("BANK_SECRET"),\n]\n')
    written(repo, "Set `BANK_SECRET`.")
    repo.replace("shop/keys.py", "BANK_SECRET", "LOG_DIR")
    assert findings(repo) == [("BANK_SECRET", "")]


def test_a_program_named_readme_is_no_doc(repo):
    written(repo, "#!/bin/sh", "docs/gen-readme")
    assert "docs/gen-readme" not in [doc["path"] for doc in repo.json("docs", "status")]


GUIDE = "".join(f"Line {n}.\n\n" for n in range(8)) + "See [it](fees.md).\n"
MENU = "plugins:\n  - search\nnav:\n  - cli/fees.md\n"


@pytest.mark.parametrize(
    ("files", "doc", "text", "lost"),
    [
        (
            {"a/use.md": GUIDE, "a/fees.md": "A\n", "a.sh": "cat docs/use.md\n"},
            "docs/use.md",
            GUIDE,
            "docs/fees.md",
        ),
        ({"docs/conf.py": ""}, "README.rst", "See `it <demo/basic>`_.", "demo/basic"),
        (
            {"mkdocs.yml": MENU, "docs/cli/fees.md": "B\n"},
            "docs/use.md",
            "See [it](fees.md).",
            "docs/fees.md",
        ),
        ({}, "README.md", "- `-x` <sup>deprecated in v2</sup>\n\n## Use\n\nSee `shop/a.py`.", "shop/a.py"),
    ],
)
def test_a_lost_file_is_not_taken_for_a_convention(repo, files, doc, text, lost):
    for path, content in (files | {lost: "# Fees\n"}).items():
        repo.write(path, content)
    written(repo, text, doc)
    repo.git("rm", "-q", lost)
    repo.write("mkdocs.yml", files.get("mkdocs.yml", "") + "strict: true\n")
    assert len(findings(repo, doc)) == 1


def test_a_readme_that_links_to_its_parents_heading_does_not_mean_its_own(repo):
    repo.write("shop/README.md", "# Shop\n\n## Install\n")
    written(repo, "## Install\n\nFirst [the shop](../#install).", "shop/till/README.md")
    repo.replace("shop/README.md", "Install", "Begin")
    assert findings(repo, "shop/till/README.md") == [("install", "")]


def test_a_doc_that_is_no_text_is_in_doubt(repo):
    written(repo, "\0\1\2")
    assert repo.doc("docs/use.md")["status"] == "needs-verification"


def test_a_variable_in_a_group_of_go_has_its_removal(repo):
    repo.write("config/mock.go", "package config\n\nvar (\n\tUseMockBank bool\n\tPort int\n)\n")
    written(repo, fence("go", "config.UseMockBank = true"))
    repo.replace("config/mock.go", "\tUseMockBank bool\n", "")
    repo.commit()
    assert "UseMockBank is gone, removed in" in repo.doc("docs/use.md")["reason"]


def test_a_heading_over_the_same_text_is_the_successor(repo):
    repo.write("docs/fees.md", "# Fees\n\n## Cards\n\n```sh\n# Pay\n```\n\nThey cost a little.\n")
    written(repo, "See [it](fees.md#cards).")
    repo.replace("docs/fees.md", "Cards", "Plastic money")
    assert findings(repo) == [("cards", "plastic-money")]
    repo.replace("docs/fees.md", "a little.", "a little.\n\nAnother matter.")
    assert findings(repo) == [("cards", "")]


def test_a_name_keeps_its_baseline_and_is_traced_through_renames(repo):
    written(repo, "It is in shop/pay.py today.")
    for old, new in (("pay", "money"), ("money", "cash")):
        repo.git("mv", f"shop/{old}.py", f"shop/{new}.py")
        repo.commit(f"Now {new}")
    repo.write("docs/use.md", "Look in `shop/pay.py`.\n")
    repo.commit()
    removal = repo.git("rev-parse", "--short=7", "HEAD~2")
    reason = f"shop/pay.py is gone, removed in {removal}; now shop/cash.py"
    assert reason in "\n".join(repo.ctx("docs", "diff").out.split("\n")[:3])
    repo.ctx("docs", "rewrite")
    assert repo.read("docs/use.md") == "Look in `shop/cash.py`.\n"


def test_not_a_problem_silences_one_finding_for_the_team(repo):
    written(repo, "Call `round_total` once.\n\nThen pass `--dry-run`.")
    ROUND(repo)
    FLAG(repo)
    repo.ctx("docs", "dismiss", "docs/use.md", "--line", 1, "--yes")
    repo.write("docs/use.md", "Call\n`round_total` once.\n\nThen pass `--dry-run`.\n")
    repo.commit()
    assert findings(repo.clone("teammate")) == [("--dry-run", "--dry-mode")]


def test_kept_answers_never_differ_from_new_ones(repo):
    padding = " ".join(f"`name_a{n}`" for n in range(600))  # enough work to be worth a cache
    written(repo, "\n\n".join((padding, *(case[0] for case in STALE.values()))))
    changes = [case[1] for case in STALE.values()] + [
        lambda repo: repo.commit(),
        lambda repo: repo.git("reset", "-q", "--hard"),
        lambda repo: repo.write("shop/old.py", SHOP),
        lambda repo: repo.append("app/cart.py", "round_total = 1\n"),
    ]
    chance, seen = random.Random(1), set()
    for step in range(5):
        for change in chance.sample(changes, 4):
            try:
                change(repo)
            except (AssertionError, FileNotFoundError):
                continue  # an earlier change took its target
        kept = repo.json("docs", "status")
        copy = repo.copy(repo.root.parent / f"copy{step}")
        shutil.rmtree(copy.root / ".ctx/local")
        assert kept == copy.json("docs", "status")
        seen.add(str(kept))
    assert len(seen) > 2


@pytest.mark.parametrize(
    ("doc", "text"),
    [
        ("docs/tutorial.md", "Open the `get-shop.py` that you generated."),
        ("docs/design.md", "This document is out of date.\n\nRun `get-shop.py`."),
        ("shop/_vendor/README.md", "Run `get-shop.py`."),
        ("docs/whats_new.md", "Run `get-shop.py`."),
        ("docs/design/till.md", "Run `get-shop.py`."),
        ("docs/till.mdx", "{/* Run `get-shop.py`.\n\nOr `get-shop.py`. */}"),
    ],
)
def test_a_doc_about_another_project_or_time_is_quiet(repo, doc, text):
    repo.write("docs/use.md", "Run `get-shop.py`.\n")
    written(repo, text, doc)
    repo.git("mv", "get-shop.py", "install.py")
    repo.commit()
    assert [each["path"] for each in repo.json("docs", "status") if each["findings"]] == ["docs/use.md"]


def test_a_target_that_a_list_makes_is_not_gone(repo):
    written(repo, "Run `make lint`.")
    repo.write("Makefile", "actions = \\\n\tlint \\\n\ttest\n\n$(actions):\n\t@run $@\n")
    assert findings(repo) == []
    repo.replace("Makefile", "lint", "check")
    assert [name for name, _ in findings(repo)] == ["lint"]


def test_in_a_guide_a_settings_file_of_our_root_may_be_the_readers(repo):
    repo.write("mkdocs.yml", "site_name: Shop\n")
    repo.write("CONTRIBUTING.md", "Edit `mkdocs.yml`.\n")
    written(repo, "Edit `mkdocs.yml`.", "README.md")
    repo.remove("mkdocs.yml")
    assert (findings(repo, "README.md"), findings(repo, "CONTRIBUTING.md")) == ([], [("mkdocs.yml", "")])


def test_a_link_to_a_doc_that_is_not_built_yet_is_no_alarm(repo):
    repo.write(".gitignore", "built/\n")
    written(repo, "Nothing.")
    for name, target in (("api", "../built/api.md"), ("lost", "../lost.md")):
        (repo.root / f"docs/{name}.md").symlink_to(target)
    judged = {doc["path"]: doc["status"] for doc in repo.json("docs", "status")}
    assert (judged.get("docs/api.md"), judged.get("docs/lost.md")) == ("unchecked", "needs-verification")


def test_the_commands_of_a_setup_script_are_ours(repo):
    repo.write(
        "setup.py",
        'setup(\n    entry_points={"console_scripts": [\n        "till = shop.pay:main",\n    ]},\n)\n',
    )
    written(repo, fence("sh", "till --dry-run"))
    FLAG(repo)
    assert findings(repo) == [("--dry-run", "--dry-mode")]
