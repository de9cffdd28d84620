"""Split a shell command line into its simple commands, wherever they are nested."""

MAX_DEPTH = 40

_OPERATORS = ("&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<&", "<>", "<<", ">", "<")
_SEPARATORS = ";&|()\n"
_KEYWORDS = frozenset(
    ("if", "then", "elif", "else", "fi", "do", "done", "while", "until", "esac", "!", "{", "}")
)


class ShellError(ValueError):
    """The line is not complete, or uses syntax that we do not follow."""


class Word(str):
    """A word with its quotes removed."""

    expands = False
    """Holds a variable or a substitution, so its value is unknown."""
    globs = False
    quoted = False


class Command:
    def __init__(self, words: list[Word] | None = None) -> None:
        self.words = words or []
        self.assignments: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        self.input = ""
        """The text of its here-documents."""
        self.scope: tuple[int, ...] = ()
        """The subshells that it runs in. A `cd` holds only within them."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2].removesuffix(".exe") if self.words else ""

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


def parse(line: str, depth: int = 0, *, lenient: bool = False) -> list[Command]:
    """With `lenient`, a line that breaks off gives the commands before it, which a shell still runs."""
    parser = _Parser(line, [], depth, lenient)
    try:
        parser.commands_until("")
    except ShellError:
        if not lenient:
            raise
    return [command for command in parser.found if command.words or command.redirects or command.assignments]


class _Parser:
    def __init__(self, text: str, found: list[Command], depth: int, lenient: bool) -> None:
        self.text, self.at, self.found, self.depth = text, 0, found, depth
        self.heredocs: list[tuple[Command, Word, bool]] = []
        self.lenient = lenient
        self.scope: tuple[int, ...] = ()

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def begin(self) -> Command:
        self.found.append(Command())
        self.found[-1].scope = self.scope
        return self.found[-1]

    def commands_until(self, closer: str) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ShellError("it is nested too deeply")
        outer, self.scope = self.scope, (*self.scope, *[self.at] * bool(closer))
        command, groups = self.begin(), 0
        while char := self.peek():
            if char in " \t" or self.peek(2) == "\\\n":
                self.at += 2 if char == "\\" else 1
            elif char == "#":
                self.at = (self.text + "\n").index("\n", self.at)
            elif self.peek(2) not in ("<(", ">(") and self.text.startswith(_OPERATORS, self.at):
                self.redirect(command)
            elif char in _SEPARATORS:
                self.at += 1
                if char == closer and not groups:
                    self.depth, self.scope = self.depth - 1, outer
                    return
                if char == "(" or (char == ")" and groups):
                    groups += 1 if char == "(" else -1
                    self.scope = (*self.scope, self.at) if char == "(" else self.scope[:-1]
                if char == "\n":
                    self.read_heredocs()
                command = self.begin()
            else:
                self.add_word(command, self.word())
        if closer:
            raise ShellError("a bracket is not closed")
        self.depth -= 1

    def add_word(self, command: Command, word: Word) -> None:
        if word.isdigit() and not word.quoted and self.peek() in ("<", ">"):
            return  # the file descriptor of a redirect
        if not command.words and is_assignment(word):
            command.assignments.append(word)
        elif command.words or word.quoted or word not in _KEYWORDS:
            command.words.append(word)

    def redirect(self, command: Command) -> None:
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
                end = self.text.find("\n", self.at)
                line = self.text[self.at : end if end >= 0 else None]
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
        try:
            if self.depth > MAX_DEPTH:
                raise ShellError("it is nested too deeply")
            _Parser(text, self.found, self.depth + 1, self.lenient).quoted_until("")
        except ShellError:
            if not self.lenient:
                raise

    def word(self) -> Word:
        parts, expands, globs, quoted = [], False, False, False
        while char := self.peek():
            if self.peek(2) in ("<(", ">("):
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
            if char in "$`":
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
        if opening[0] == "`":
            self.at += 1
            inner = self.literal_until("`", escapes=True).replace("\\`", "`").replace("\\$", "$")
            _Parser(inner, self.found, self.depth, self.lenient).commands_until("")
        elif (
            self.peek(3) == "$(("
            and (end := self.text.find("))", start)) > 0
            and not set(self.text[start + 3 : end]) & set("(;`\n")
        ):
            self.at = end + 2
            self.found.append(Command([Word(self.text[start : self.at])]))  # arithmetic may assign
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
                    Command([Word(self.text[start : self.at])])
                )  # it may assign or run anything
                self.read_expansions(inner)
        else:
            self.at += 1
            return "$", opening[1:].isalnum() or opening[1:] in tuple("_@*#?!$-")
        return self.text[start : self.at], True
