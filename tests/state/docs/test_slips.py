"""A name that no code has is stale if it is a slip away from one of ours, or stands in a list of ours."""

import pytest

from support.shop import fence, findings, written

SETTINGS = ("SHOP_TILL_HOST", "SHOP_TILL_PORT", "SHOP_TILL_USER", "SHOP_LOG_LEVEL", "SHOP_LOG_FILE")
CODE = {
    "shop/settings.py": "import os\n" + "".join(f'os.environ["{name}"]\n' for name in SETTINGS),
    "shop/stock.py": "def count_items(): ...\ndef reserve_stock_early(): ...\nclass StockLevels: ...\n",
    "shop/stats.py": "def count_status(stats): ...\ndef stock_encode(): ...\nclass StockJSONStore: ...\n",
    "shop/cards.py": "def get_gift_card_or_404(): ...\n",
    "shop/till.py": "class Till:\n    def receive(self): ...\nclass TillNotOpenError: ...\n",
    "web/kinds.ts": "export enum CardKind {\n  VISA,\n  AMEX,\n}\nexport function filteringPath() {}\n",
    "Makefile": "update_fixtures:\n\ttrue\n",
}


def with_code(repo, text, doc="docs/use.md"):
    for path, content in CODE.items():
        repo.write(path, content)
    written(repo, text, doc)
    return findings(repo, doc)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Call `count_item`.", ("count_item", "count_items")),
        ("Call `resevre_stock_early`.", ("resevre_stock_early", "reserve_stock_early")),
        ("Call `reserve_early_stock`.", ("reserve_early_stock", "reserve_stock_early")),
        ("    var a = open()\n      .filterPath(1);", ("filterPath", "filteringPath")),
        ("Make a `TillOpenError`.", ("TillOpenError", "TillNotOpenError")),
        ("See `shop.stok.StockLevels`.", ("StockLevels", "shop.stock.StockLevels")),
        ("Use `from shop.pay import Basket`.", ("Basket", "")),
        ("Pass `--dry_run`.", ("--dry_run", "--dry-run")),
        ("Pass `--dryrun`.", ("--dryrun", "--dry-run")),
        ("Pass `--page-szie`.", ("--page-szie", "--page-size")),
        ("Call `Parcel.weigh` and `Till.recieve`.", ("recieve", "receive")),
        ("Make a `StockJsonStore`.", ("StockJsonStore", "StockJSONStore")),
        ("Run `make update-fixtures`.", ("update-fixtures", "update_fixtures")),
        (fence("ts", "pay(CardKind.MAESTRO);"), ("MAESTRO", "")),
        ("Call `shop.close_till`.", ("close_till", "")),
        (fence("go", "shop := shop.NewTill()"), ("NewTill", "")),
        (
            fence("go", 'import "github.com/us/shop/tools/gen"'),
            ("github.com/us/shop", "github.com/us/shop/v2"),
        ),
    ],
)
def test_a_slip_is_stale(repo, text, found):
    assert with_code(repo, text) == [found]


@pytest.mark.parametrize(
    "text",
    [
        "Each `StockLevel` is counted.",
        "Call `count_open_items`, or `recount_items`.",
        "Call `my_count_item`.",
        "Call the bank's `get_card_or_404`.",
        "Call `count_stats`, or `stock_decode`.",
        "Set `SHOP_TILL_USERNAME` for the bank's image.",
        "Our `--dry-run` is the bank's `--dry_run`.",
        "It fails with `io::CardKind::TimedOut`.",
        fence("sh", "go install github.com/us/shop@a1b2c3d"),
        fence("sh", "go get github.com/us/shop", "go get github.com/us/shop/v2"),
        "Run `make release-notes` in your project.",
        fence("sh", "go install github.com/us/shop@v1.4.0"),
        fence("go", 'import "github.com/them/shop"'),
        fence("ts", "pay(CardKind.VISA);"),
    ],
)
def test_a_name_that_only_resembles_ours_is_quiet(repo, text):
    assert with_code(repo, text) == []


@pytest.mark.parametrize("row", ["| `{}` | Text |", "- **{}**: text", "### `{}`\n"])
def test_an_entry_among_ours_is_stale_if_one_of_ours_is_much_like_it(repo, row):
    names = (*SETTINGS[2:], "SHOP_TILL_SERVER_PORT", "BANK_HOLIDAY", *SETTINGS[:1], "SHOP_TOKEN")
    rows = "\n".join(row.format(name) for name in names)
    assert with_code(repo, f"| A | B |\n|---|---|\n\n{rows}") == [("SHOP_TILL_SERVER_PORT", "")]
    assert with_code(repo, row.format("SHOP_TILL_SERVER_PORT")) == []


def test_an_entry_among_ours_does_not_go_quiet_with_the_years(repo):
    with_code(repo, "\n".join(f"- `{name}`" for name in SETTINGS))
    repo.replace("shop/settings.py", 'os.environ["SHOP_TILL_USER"]', "")
    repo.commit()
    repo.git("commit", "-q", "--allow-empty", "-m", "Later", "--date", "2090-01-01T00:00:00Z")
    assert findings(repo) == [("SHOP_TILL_USER", "")]


def test_a_slip_is_found_once_the_code_gains_the_name_that_it_meant(repo):
    many = " ".join(f"`name_a{n}`" for n in range(600))  # enough work for a cache to be kept
    assert with_code(repo, f"Call `weigh_parcel`. {many}") == []
    repo.write("shop/stock.py", "def weigh_parcels(): ...\n")
    assert findings(repo) == [("weigh_parcel", "weigh_parcels")]


@pytest.mark.parametrize(
    ("text", "makefile", "found"),
    [
        ("Run `make release-notes`.", "test:\n", [("release-notes", "")]),
        ("Run `npm run check:types`.", "", [("check:types", "")]),
        ("Run `make release-notes`.", "include build/common.mk\n", []),
        ("Run `yarn check-types`.", "", []),
        ("Run `make -C ../linux modules_install`.", "test:\n", []),
        ("Run `cd ../site && npm run check:types`.", "", []),
    ],
)
def test_contributors_are_told_to_run_a_target_that_never_was(repo, text, makefile, found):
    repo.write("Makefile", makefile)
    written(repo, text, "AGENTS.md")
    assert findings(repo, "AGENTS.md") == found


def test_a_module_of_go_follows_its_new_owner(repo):
    written(repo, fence("sh", "go install github.com/us/shop/v2@latest"))
    repo.replace("go.mod", "github.com/us/shop/v2", "github.com/team/shop/v3")
    assert findings(repo) == [("github.com/us/shop/v2", "github.com/team/shop/v3")]
    repo.ctx("docs", "rewrite")
    assert "go install github.com/team/shop/v3@latest" in repo.read("docs/use.md")


def test_a_fork_may_import_the_module_that_it_requires(repo):
    written(repo, fence("go", 'import "github.com/us/shop/v2"'))
    repo.write("go.mod", "module github.com/team/shop\n\nrequire github.com/us/shop/v2 v2.0.0\n")
    assert findings(repo) == []


def test_a_guess_is_written_only_on_request(repo):
    with_code(repo, "Call `count_item`, and make a `shop.Parcel`.")
    assert "--guesses" in repo.ctx("docs", "rewrite", code=1).err
    repo.ctx("docs", "rewrite", "--guesses")
    assert repo.read("docs/use.md") == "Call `count_items`, and make a `shop.Parcel`.\n"


def test_a_flag_that_only_a_message_still_has_is_stale_if_it_was_renamed(repo):
    repo.write("shop/warn.py", 'print("to try it, pass --dry-run")\n')
    written(repo, "Pass `--dry-run`.")
    repo.replace("shop/pay.py", "--dry-run", "--dry-mode")
    assert findings(repo) == [("--dry-run", "--dry-mode")]
    repo.replace("shop/pay.py", 'parser.add_argument("--dry-mode", action="store_true")', "")
    assert findings(repo) == []


@pytest.mark.parametrize(
    "declared", ["github.com/us/shop/tools/gen", "(\n\tgithub.com/team/shop/tools/gen/v2\n)"]
)
def test_a_module_within_ours_keeps_its_own_path(repo, declared):
    repo.write("tools/gen/go.mod", f"module {declared}\n")
    written(repo, fence("go", 'import "github.com/us/shop/tools/gen"'))
    assert findings(repo) == []


def test_a_task_of_mise_may_become_a_script(repo):
    repo.write("mise.toml", '[tasks."test:web"]\nrun = "true"\n')
    written(repo, "Run `mise run test:web`.")
    repo.write("mise.toml", "")
    assert findings(repo) == [("test:web", "")]
    repo.write("mise-tasks/test/web", "true\n")
    assert findings(repo) == []


def test_a_flag_may_be_given_to_a_decorator_of_a_library(repo):
    written(repo, "Pass `--page-size`.")
    repo.replace("shop/pay.py", '    parser.add_argument("--page-size", default=20)\n', "")
    assert findings(repo) == [("--page-size", "")]
    repo.append("shop/pay.py", '@wrap(*options("page-size"))\ndef run(): ...\n')
    assert findings(repo) == []
