"""Split a shell command line into its simple commands, wherever they are nested."""

import re

MAX_DEPTH = 40
MAX_LENGTH = 1_000_000
MAX_WORDS = 20_000
"""Separators and substitutions count too. The plain text of a here-document does not."""

_LONGEST_SUM = 4096
_OPERATORS = ("&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<&", "<>", "<<", ">", "<")
_SEPARATORS = ";&|()\n"
_PLAIN_IN_QUOTES = r'[^$`"\\]+'
_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./=:,+-"
_KEYWORDS = frozenset(
    ("if", "then", "elif", "else", "fi", "do", "done", "while", "until", "esac", "!", "{", "}")
)


class ShellError(ValueError):
    """The line is not complete, or uses syntax that we do not follow."""


class TooLarge(ShellError):
    """The line is past a limit, so what it runs cannot be told."""


class ParseBudget:
    """Bounds the work on one line, with all that is nested in it."""

    def __init__(self) -> None:
        self._words = self._characters = 0

    def spend(self, words: int, characters: int = 0) -> None:
        self._words += words
        self._characters += characters
        if self._words > MAX_WORDS:
            raise TooLarge(f"it has over {MAX_WORDS:,} words")
        if self._characters > MAX_LENGTH:
            raise TooLarge(f"it has over {MAX_LENGTH:,} characters")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TooLarge(f"it is nested too deeply: over {MAX_DEPTH} levels")


class Word(str):
    """A word with its quotes removed."""

    expands = False
    """Holds a variable or a substitution, so its value is unknown."""
    globs = False
    quoted = False
    raw = ""
    """As it was typed."""


class ShellCommand:
    def __init__(self, words: list[Word] | None = None) -> None:
        self.words = words or []
        self.assignments: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        self.input = ""
        """The text of its here-documents."""
        self.scope: tuple[int, ...] = ()
        """The subshells that it runs in. A `cd` holds only within them."""
        self.followed_by = ""
        """The separators and brackets between it and the next command, such as `&&` or `)|`."""
        self.in_branch = False
        """It opens the body of an `if` or a loop, which may not run."""
        self.in_condition = False
        """It opens the condition of an `if` or a loop, where a failure does not end the shell."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2].removesuffix(".exe") if self.words else ""

    @property
    def family(self) -> str:
        """Shared by all names of one tool, such as `pip` and `pip3`, or `apt` and `apt-get`."""
        return self.program.partition(" ")[0].partition("-")[0].rstrip("0123456789.")

    @property
    def outputs(self) -> list[Word]:
        """The files that its redirects write."""
        return [
            target
            for operator, target in self.redirects
            if ">" in operator
            and target not in ("/dev/null", "/dev/stdout", "/dev/stderr")
            and not (operator == ">&" and (target.isdigit() or target == "-"))
        ]


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def parse(
    line: str, depth: int = 0, *, lenient: bool = False, budget: ParseBudget | None = None
) -> list[ShellCommand]:
    """With `lenient`, a line that breaks off gives the commands before it, which a shell still runs."""
    parser = _Parser(line, [], depth, lenient, budget or ParseBudget())
    parser.budget.spend(0, len(line))
    try:
        parser.commands_until("")
    except ShellError as error:
        if not lenient or isinstance(error, TooLarge):
            raise
    return [command for command in parser.found if command.words or command.redirects or command.assignments]


def named_command(words: str) -> ShellCommand | None:
    """What a `prohibit run` names, or None unless that is one simple command."""
    try:
        commands = parse(words.strip("`"))
        if len(commands) == 1 and len(commands[0].words) == 1 and commands[0].words[0].quoted:
            commands = parse(commands[0].words[0])
    except ShellError:
        return None
    return commands[0] if len(commands) == 1 and commands[0].words and not commands[0].redirects else None


class _Parser:
    def __init__(
        self, text: str, found: list[ShellCommand], depth: int, lenient: bool, budget: ParseBudget
    ) -> None:
        self.budget = budget
        self.text, self.at, self.found, self.depth = text, 0, found, depth
        self.heredocs: list[tuple[ShellCommand, Word, bool]] = []
        self.lenient = lenient
        self.scope: tuple[int, ...] = ()

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return end if end >= 0 else len(self.text)

    def plain_run(self) -> str:
        """Without a pattern, which takes longer to compile than most lines take to parse."""
        ahead = self.peek(256)
        plain = ahead.removesuffix(ahead.lstrip(_PLAIN))
        self.at += len(plain)
        return plain

    def plain_run_in_quotes(self) -> str:
        match = re.compile(_PLAIN_IN_QUOTES).match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def begin(self) -> ShellCommand:
        self.budget.spend(1)
        self.found.append(ShellCommand())
        self.found[-1].scope = self.scope
        return self.found[-1]

    def commands_until(self, closer: str) -> None:
        self.depth += 1
        check_depth(self.depth)
        outer, self.scope = self.scope, (*self.scope, *([self.at] if closer else []))
        command, groups = self.begin(), 0
        last = command
        while char := self.peek():
            if char in " \t" or self.peek(2) == "\\\n":
                self.at += 2 if char == "\\" else 1
            elif char == "#":
                self.at = self.line_end()
            elif self.peek(2) not in ("<(", ">(") and self.text.startswith(_OPERATORS, self.at):
                self.redirect(command)
            elif char in _SEPARATORS:
                self.at += 1
                if char == closer and not groups:
                    self.depth, self.scope = self.depth - 1, outer
                    return
                last = command if command.words or command.assignments else last
                last.followed_by += char if len(last.followed_by) < 16 else ""
                if char == "(" or (char == ")" and groups):
                    groups += 1 if char == "(" else -1
                    self.scope = (*self.scope, self.at) if char == "(" else self.scope[:-1]
                    check_depth(self.depth + groups)
                if char == "\n":
                    self.read_heredocs()
                ended, command = command, self.begin()
                if not (ended.words or ended.assignments):  # a keyword stood alone
                    command.in_branch, command.in_condition = ended.in_branch, ended.in_condition
            else:
                self.add_word(command, self.word())
        if closer:
            raise ShellError("a bracket is not closed")
        self.depth -= 1

    def add_word(self, command: ShellCommand, word: Word) -> None:
        if word.isdigit() and not word.quoted and self.peek() in ("<", ">"):
            return  # the file descriptor of a redirect
        if not command.words and is_assignment(word):
            command.assignments.append(word)
        elif command.words or word.quoted or word not in _KEYWORDS:
            command.words.append(word)
        elif word in ("then", "else", "do"):
            command.in_branch = True
        elif word in ("if", "elif", "while", "until"):
            command.in_condition = True

    def redirect(self, command: ShellCommand) -> None:
        operator = next(operator for operator in _OPERATORS if self.text.startswith(operator, self.at))
        self.at += len(operator)
        while self.peek() in (" ", "\t"):
            self.at += 1
        target = self.word()
        if not target and not target.quoted:
            raise ShellError("a redirect has no target")
        command.redirects.append((operator, target))
        if operator in ("<<", "<<-"):
            self.heredocs.append((command, target, operator == "<<-"))
        elif operator == "<<<":
            command.input += target

    def read_heredocs(self) -> None:
        for command, delimiter, strip_tabs in self.heredocs:
            start = stop = self.at
            while self.at < len(self.text):
                line = self.text[self.at : self.line_end()]
                self.at += len(line) + 1
                if (line.lstrip("\t") if strip_tabs else line) == delimiter:
                    break
                stop = self.at
            command.input += self.text[start:stop]
            if not delimiter.quoted:
                if "\\\n" in self.text[start:stop] and not self.lenient:  # a shell joins such lines first
                    raise ShellError("a here-document continues a line; quote its delimiter")
                self.read_expansions(self.text[start:stop])
        self.heredocs = []

    def read_expansions(self, text: str) -> None:
        """A fault in here fails one command, and the shell goes on to the next."""
        check_depth(self.depth)
        try:
            _Parser(text, self.found, self.depth + 1, self.lenient, self.budget).quoted_until("")
        except ShellError as error:
            if not self.lenient or isinstance(error, TooLarge):
                raise

    def word(self) -> Word:
        parts, expands, globs, quoted = [], False, False, False
        start = self.at
        self.budget.spend(1)
        while char := self.peek():
            if plain := self.plain_run():
                parts.append(plain)
            elif self.peek(2) in ("<(", ">("):
                self.at += 2
                self.commands_until(")")
                parts.append("/dev/fd/63")
            elif char in " \t<>" or char in _SEPARATORS:
                break
            elif char in "$`":
                text, unknown = self.expansion(in_quotes=False)
                parts.append(text)
                expands |= unknown
            else:
                self.at += 1
                quoted |= char in "\\'\""
                if char == "\\":
                    parts.append(self.peek().replace("\n", ""))
                    self.at += 1
                elif char == "'":
                    parts.append(self.literal_until("'"))
                elif char == '"':
                    text, unknown = self.quoted_until('"')
                    parts.append(text)
                    expands |= unknown
                else:
                    globs |= char in "*?[" or (char == "{" and self.peek() != "}")
                    parts.append(char)
        word = Word("".join(parts))
        word.expands, word.globs, word.quoted = expands, globs, quoted
        word.raw = self.text[start : self.at]
        return word

    def literal_until(self, closer: str, *, escapes: bool = False) -> str:
        start = self.at
        while (char := self.peek()) != closer:
            if not char:
                raise ShellError("a quote is not closed")
            self.at += 2 if escapes and char == "\\" else 1
        self.at += 1
        return self.text[start : self.at - 1]

    def quoted_until(self, closer: str) -> tuple[str, bool]:
        parts, expands = [], False
        while (char := self.peek()) != closer:
            if not char:
                raise ShellError("a quote is not closed")
            if plain := self.plain_run_in_quotes():
                parts.append(plain)
            elif char in "$`":
                text, unknown = self.expansion(in_quotes=True)
                parts.append(text)
                expands |= unknown
            else:
                escaped = char == "\\" and self.peek(2)[1:] in ("$", "`", '"', "\\", "\n")
                parts.append(self.peek(2)[1:].replace("\n", "") if escaped else char)
                self.at += 2 if escaped else 1
        self.at += 1
        return "".join(parts), expands

    def expansion(self, *, in_quotes: bool) -> tuple[str, bool]:
        """The text of what starts at `$` or a backtick, and whether its value is unknown."""
        start, opening = self.at, self.peek(2)
        self.budget.spend(1)
        if opening[0] == "`":
            self.at += 1
            inner = self.literal_until("`", escapes=True).replace("\\`", "`").replace("\\$", "$")
            _Parser(inner, self.found, self.depth, self.lenient, self.budget).commands_until("")
        elif (
            self.peek(3) == "$(("
            and (end := self.text.find("))", start, start + _LONGEST_SUM)) > 0
            and not any(sign in self.text[start + 3 : end] for sign in "(;`\n")
        ):
            self.at = end + 2
            self.found.append(ShellCommand([Word(self.text[start : self.at])]))  # arithmetic may assign
        elif opening == "$(":
            self.at += 2
            self.commands_until(")")
        elif opening == "$'" and not in_quotes:
            self.at += 2
            text = self.literal_until("'", escapes=True)
            return text, "\\" in text
        elif opening in ("${", "$["):
            self.at += 2
            inner = self.literal_until("}" if opening == "${" else "]")
            if not inner.partition(":-")[0].isidentifier() or not set(inner).isdisjoint("$`'\"\\("):
                self.found.append(
                    ShellCommand([Word(self.text[start : self.at])])
                )  # it may assign or run anything
                self.budget.spend(0, len(inner))
                self.read_expansions(inner)
        else:
            self.at += 1
            return "$", opening[1:].isalnum() or opening[1:] in tuple("_@*#?!$-")
        return self.text[start : self.at], True
