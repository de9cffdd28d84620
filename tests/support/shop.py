"""A small project that declares a name in each role, for docs to name."""

SHOP = """import argparse
import os


class Cart:
    def total(self):
        return 1

    def weigh(self):
        return 2


class Parcel:
    def weigh(self):
        return 3


def round_total(amount, ndigits=2):
    return round(amount)


def fetch_rates():
    return os.environ["SHOP_TOKEN"], os.environ["ALL_PROXY"], {}.get("retry-limit")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--dry-run", action="store_true")
    parser.add_argument("--page-size", default=20)
    parser.add_subparsers().add_parser("refund", help="give money back")
    return parser
"""
FILES = {
    "shop/__init__.py": "",
    "shop/pay.py": SHOP,
    "pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.9"\ndependencies = ["a"]\n',
    "package.json": '{\n"scripts": {\n"build:web": "vite build",\n"test": "vitest"\n}}\n',
    "tox.ini": "[testenv:fix_lint]\ncommands = ruff check\n",
    "shop/open.js": """const defaults = {
  retries: 3,
};
export function open(opts) {
  return [opts.prettyPrint, lookUp("image.digest", opts), ["target_kind", "kind"], "shop:pay"];
  warn(["useEffect"]);
}
""",
    "shop/report.py": """import typer
def report(
    as_of: str = typer.Option(None, "--as-of", help="the as-of date"),
):
    return as_of, "--no-cache" in sys.argv
""",
    "shop/desk.py": 'import os\nPORT = int(os.environ["SHOP_TILL_PORT"])\nopen("tsconfig.json")\n',
    "shop/till.rs": "struct Till;\nimpl Till {\n    fn sum() {}\n}\n",
    "tools/gen/README.md": "It makes projects.\n",
    "tools/gen/root.go": 'func init() {\n\tcmd.Flags().String("author", "", "")\n}\n',
    "get-shop.py": "print()\n",
    "shop.go": "package shop\n\nfunc OpenTill() {}\n",
    "test/setup.js": "before(() => {});\n",
    "go.mod": "module github.com/us/shop/v2\n\nrequire (\n\tgithub.com/them/money v1.0.0\n)\n",
    "shop/flags.go": 'func add() {\n\tflags.StringVar(&o.zone, "region", "", "")\n\tuse("region")\n}\n'
    'func init() {\n\tuse("MONEY_LOCALE")\n}\n',
    "scripts/load.py": "class DemoUser: ...\n",
    "scripts/lint.sh": "ruff check\n",
    "docs/1.guide/2.paying.md": "# Paying\n\n## Card fees\n\nNone.\n",
    "web/[id] (old)+page.ts": "export const page = 1;\n",
}


def edit(old, new, path="shop/pay.py"):
    return lambda repo: repo.replace(path, old, new)


def move(old, new):
    return lambda repo: repo.git("mv", old, new)


def fence(language, *lines):
    return "\n".join((f"```{language}", *lines, "```"))


def findings(repo, doc="docs/use.md"):
    return [(each["name"], each["successor"]) for each in repo.json("docs", "status", doc)[0]["findings"]]


def written(repo, text, doc="docs/use.md"):
    for path, content in (FILES | {doc: f"{text}\n"}).items():
        repo.write(path, content)
    repo.commit()
