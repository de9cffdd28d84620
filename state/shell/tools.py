"""How well-known tools spell their subcommands and options. Plain data, because the hook loads it."""


class Tool:
    def __init__(
        self,
        *,
        subcommands: bool = True,
        groups: str = "",
        aliases: dict[str, str] | None = None,
        options: dict[str, str] | None = None,
        abbreviates: bool = False,
        one_dash: bool = False,
    ) -> None:
        self.subcommands = subcommands
        self.groups = groups.split()
        """Subcommands whose next word is a subcommand too."""
        self.aliases = {
            alias: name for name, others in (aliases or {}).items() for alias in others.split(", ")
        }
        """Each other spelling of a subcommand, with the usual one."""
        self.options = options or {}
        """By subcommand, or under "" for all: `-f|--force` are one option, and `-m=` takes a value."""
        self.abbreviates = abbreviates
        """It takes the start of a long option for the whole."""
        self.one_dash = one_dash
        """`-name` is one option, and not four."""


GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
"""Before the subcommand, no other option takes the next word."""

_GIT = Tool(
    groups="stash remote worktree submodule reflog notes bisect lfs sparse-checkout",
    aliases={"add": "stage", "remote remove": "remote rm", "stash push": "stash save"},
    abbreviates=True,
    options={
        "push": "-f|--force -d|--delete -u|--set-upstream -n|--dry-run -o|--push-option= --all|--branches",
        "commit": "-n|--no-verify -a|--all -m|--message= -F|--file= -C|--reuse-message= -s|--signoff",
        "add": "-A|--all -f|--force -u|--update",
        "branch": "-d|--delete -f|--force -m|--move",
        "tag": "-d|--delete -f|--force -m|--message=",
        "clean": "-f|--force -n|--dry-run -e|--exclude=",
        "checkout": "-f|--force",
        "switch": "-f|--force|--discard-changes -c|--create",
        "rebase": "-i|--interactive",
        "pull": "-r|--rebase -f|--force",
        "rm": "-f|--force",
        "merge": "-m|--message=",
        "stash": "-m|--message= -u|--include-untracked -a|--all",
        "worktree": "-f|--force",
    },
)
_NODE_OPTIONS = "-g|--global -D|--save-dev|--dev -f|--force --registry= -C|--prefix|--dir|--cwd="
_NPM = Tool(
    groups="run cache audit config",
    aliases={
        "install": "i, in, add",
        "uninstall": "remove, rm, r, un, unlink",
        "update": "up, upgrade",
        "ci": "clean-install",
        "run": "run-script",
        "test": "t, run test",
        "start": "run start",
    },
    options={"": f"{_NODE_OPTIONS} -w|--workspace="},
)
_YARN_OR_PNPM = Tool(
    groups="cache config global",
    aliases={"install": "i", "remove": "rm, uninstall, un", "update": "up, upgrade", "": "run"},
    options={"": f"{_NODE_OPTIONS} -F|--filter="},
)
_DOCKER = Tool(
    groups="compose container image volume network system builder buildx",
    aliases={
        **{name: f"container {name}" for name in ("run", "exec", "kill", "stop", "start", "restart")},
        "rm": "container rm, container remove",
        "rmi": "image rm, image remove",
        "push": "image push",
        "pull": "image pull",
        "build": "image build, buildx build, builder build",
        "volume rm": "volume remove",
        "ps": "container ls, container list, container ps",
        "images": "image ls, image list",
    },
    options={
        "": "-H|--host= --context= --config=",
        "compose": "-f|--file= -p|--project-name= --profile= --env-file=",
        "compose down": "-v|--volumes",
        "run": "-v|--volume= -e|--env= -d|--detach",
        **dict.fromkeys(("rm", "rmi", "system", "volume", "image", "container"), "-f|--force -a|--all"),
    },
)
_TERRAFORM = Tool(groups="state workspace", one_dash=True)

TOOLS = {
    "git": _GIT,
    "gh": Tool(
        groups="pr issue repo release run workflow secret variable auth gist label cache search",
        aliases={f"{group} create": f"{group} new" for group in ("pr", "issue", "repo", "release")},
        options={"": "-R|--repo=", "api": "-X|--method=", "pr merge": "-d|--delete-branch -s|--squash"},
    ),
    "npm": _NPM,
    "pnpm": _YARN_OR_PNPM,
    "yarn": _YARN_OR_PNPM,
    "pip": Tool(options={"install": "-U|--upgrade -e|--editable -r|--requirement"}),
    "uv": Tool(groups="pip tool python", options={"": "--directory= --project="}),
    "poetry": Tool(),
    "cargo": Tool(aliases={"remove": "rm", "build": "b", "test": "t", "run": "r"}),
    "go": Tool(groups="mod work", one_dash=True),
    "brew": Tool(aliases={"uninstall": "remove, rm"}),
    "apt": Tool(options={"": "-y|--yes|--assume-yes"}),
    "docker": _DOCKER,
    "podman": _DOCKER,
    "kubectl": Tool(
        groups="config rollout",
        options={
            "": "-n|--namespace= --context= --kubeconfig= -A|--all-namespaces",
            "apply": "-f|--filename=",
        },
    ),
    "helm": Tool(
        groups="repo",
        aliases={"uninstall": "delete, del, un"},
        options={"": "-n|--namespace= --kube-context="},
    ),
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "systemctl": Tool(),
    "rm": Tool(subcommands=False, abbreviates=True, options={"": "-r|-R|--recursive -f|--force"}),
    "chmod": Tool(subcommands=False, abbreviates=True, options={"": "-R|--recursive"}),
    "chown": Tool(subcommands=False, abbreviates=True, options={"": "-R|--recursive"}),
    "sed": Tool(subcommands=False, abbreviates=True, options={"": "-i|-I|--in-place -e|--expression="}),
    "curl": Tool(subcommands=False, options={"": "-X|--request= -k|--insecure -H|--header="}),
    "find": Tool(subcommands=False, one_dash=True),
    "kill": Tool(subcommands=False, one_dash=True),
    "pkill": Tool(subcommands=False, one_dash=True),
}
UNKNOWN_TOOL = Tool(subcommands=False)

OTHER_NAMES = {"docker-compose": "docker compose", "apt-get": "apt"}
"""Both names have one `ShellCommand.family`, or the hook would never compare them."""

MEANINGS = {
    "git branch": {"-D": "--delete --force", "-M": "--move --force"},
    "git push": {"--mirror": "--mirror --force"},
    "npm install": {"--location=global": "--global"},
    "chmod": dict.fromkeys(("0777", "a+rwx", "a=rwx", "ugo+rwx"), "777"),
    **{name: dict.fromkeys(("-KILL", "-SIGKILL", "KILL", "SIGKILL"), "-9") for name in ("kill", "pkill")},
}
"""Words that stand for others, after that program and subcommand."""
