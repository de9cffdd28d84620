"""The words that start the usual checks. The hook loads this, so it stays light."""

TEST_RUNNERS = (
    "pytest, py.test, unittest, nose2, tox, nox, jest, vitest, mocha, ava, tap, jasmine, karma start, "
    "playwright test, cypress run, node --test, bun test, deno test, go test, gotestsum, cargo test, "
    "cargo nextest, rspec, rails test, phpunit, pest, dotnet test, swift test, mix test, ctest, "
    "flutter test, dart test, bazel test, meson test, zig test, hatch test, bats, django test, ng test"
).split(", ")
LINTERS = (
    "ruff check, ruff format, flake8, pylint, black, isort, eslint, oxlint, biome check, biome lint, "
    "biome ci, prettier, stylelint, go vet, golangci-lint run, staticcheck, cargo clippy, cargo fmt, "
    "rubocop, shellcheck, deno lint, pre-commit run, ktlint, swiftlint, phpcs, mix credo"
).split(", ")
TYPE_CHECKERS = (
    "mypy, pyright, basedpyright, ty check, pyrefly check, tsc, vue-tsc, svelte-check, deno check, "
    "cargo check, phpstan, psalm, flow check, dart analyze, flutter analyze"
).split(", ")
BUILDERS = (
    "go build, cargo build, dotnet build, swift build, mix compile, bazel build, zig build, vite build, "
    "next build, webpack, cmake --build, ninja, uv build, poetry build, ng build"
).split(", ")

TASK_RUNNERS = frozenset(
    (
        *("make", "gmake", "just", "task", "rake", "npm", "pnpm", "yarn", "bun", "deno", "composer", "mise"),
        *("mvn", "mvnw", "gradle", "gradlew", "sbt", "turbo", "nx", "poe", "invoke", "hatch", "pdm", "pixi"),
    )
)

_PROGRAMS = TASK_RUNNERS | {
    name.partition(" ")[0] for name in TEST_RUNNERS + LINTERS + TYPE_CHECKERS + BUILDERS
}
_SCRIPTS = ("test", "lint", "check", "manage.py")


def may_be_check(words: list[str], configured: list[str]) -> bool:
    """A quick look at one simple command. It may be wrong only by saying yes."""
    names = [word.rpartition("/")[2] for word in words[:2]]
    if not names:
        return False
    scripts = names if names[0].startswith(("python", "sh", "bash")) else names[:1]
    return (
        names[0] in _PROGRAMS
        or names[0] in ("coverage", "xvfb-run", "cross-env", "c8", "nyc")
        or any(name != "test" and any(word in name for word in _SCRIPTS) for name in scripts)
        or words[0].endswith("/test")
        or any(names[0] in check.replace("/", " ").split() for check in configured)
    )
