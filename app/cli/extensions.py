"""Commands for extensions."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say_table
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.actions import user_settings
from ctx_tui.state.extensions.registry import Extensions, enabled_names, installed

_NAME = arg("name", "as in `extension list`")


@command("extension list", "list the installed extensions; only enabled ones are loaded")
def list_extensions(call: Call) -> None:
    points, enabled = installed(), enabled_names()
    listed = [
        {"name": name, "enabled": name in enabled, "object": points[name].value if name in points else ""}
        for name in sorted({*points, *enabled})
    ]
    rows = (
        (str(each["name"]), "enabled" if each["enabled"] else "off", str(each["object"])) for each in listed
    )
    call.report(listed, lambda: say_table(rows, "No extension is installed."))
    for problem in Extensions().problems:
        call.warn(problem.message)


@command("extension enable", "let an installed extension run", _NAME, writes=True)
def enable(call: Call) -> None:
    call.write(lambda context: user_settings.set_extension(context, call.options.name, enabled=True))


@command("extension disable", "stop running an extension", _NAME, writes=True)
def disable(call: Call) -> None:
    call.write(lambda context: user_settings.set_extension(context, call.options.name, enabled=False))
