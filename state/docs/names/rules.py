"""The rule for each role that a name can have."""

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names import anchors, links, places, programs, settings, symbols
from ctx_tui.state.docs.names.rule import Rule

RULE_OF: dict[NameKind, Rule] = {
    NameKind.PATH: places.Paths(),
    NameKind.DRAWN: places.DrawnPaths(),
    NameKind.LINK: links.Links(),
    NameKind.ANCHOR: anchors.Anchors(),
    NameKind.LABEL: anchors.Labels(),
    NameKind.SYMBOL: symbols.Symbols(),
    NameKind.MEMBER: symbols.Members(),
    NameKind.DEFINITION: symbols.DefinedSymbols(),
    NameKind.IMPORT: symbols.Imports(),
    NameKind.PARAMETER: symbols.Parameters(),
    NameKind.FLAG: programs.Flags(),
    NameKind.COMMAND: programs.Subcommands(),
    NameKind.TARGET: programs.Targets(),
    NameKind.VARIABLE: settings.Variables(),
    NameKind.KEY: settings.Keys(),
    NameKind.VERSION: settings.MinimumVersions(),
    NameKind.IMAGE: settings.Images(),
    NameKind.MODULE: settings.GoModules(),
    NameKind.DEFAULT: settings.Defaults(),
}
