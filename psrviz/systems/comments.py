"""What psrviz keeps in the comments of a .POMDP file, where other tools pass over it."""

import json
import re
import textwrap

from psrviz.errors import InputError, quoted, suggestion

ROUNDED = "# rounded: these numbers have no exact decimal form, so ranks are found numerically."

_ENDS, _BEGINS = "episode ends with", "episode begins with"
_RENAMING = re.compile(r'(\S+)\s+is\s+("(?:[^"\\]|\\.)*")')


def values_of(text: str, key: str) -> list[str]:
    """What follows the colon in each comment of the form `# key: value`.

    People type these by hand, so indentation and spacing do not matter. A comment that has been
    switched off with a second # is skipped.
    """
    pattern = r"#[ \t]*" + r"[ \t]+".join(key.split()) + r"[ \t]*:(.*)"
    return [
        match[1].strip()
        for match in re.finditer(pattern, text)
        if "#" not in text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
    ]


def read_description(text: str) -> str:
    """The comment that opens the file, as paragraphs."""
    opening = re.match(r"\s*((?:#.*\n)*)", text[:4000])
    lines = [line.strip("# \t") for line in opening[1].splitlines()] if opening else []
    return re.sub(r"(?<!\n)\n(?!\n)", " ", "\n".join(lines)).strip()


def write_comment(text: str) -> list[str]:
    wrap = textwrap.TextWrapper(98, break_on_hyphens=False).wrap
    lines = (line for part in text.splitlines() for line in wrap(part) or [""])
    return [f"# {line}".rstrip() for line in lines]


def read_map(text: str, states: dict[str, str]) -> tuple[tuple[str, ...], ...]:
    """Comments of the form `# map: a b . c`, if they place every state once."""
    # Unlike `values_of`, this accepts a second #, because saved models may rely on that.
    rows = [row.split() for row in re.findall(r"#[ \t]*map[ \t]*:(.*)", text)]
    if sorted(word for row in rows for word in row if word != ".") != sorted(states):
        return ()
    return tuple(tuple(states.get(word, ".") for word in row) for row in rows)


def write_episodes(terminal: list[str], reset: str | None) -> list[str]:
    """The comments that say which observations end an episode, and which action begins one."""
    lines = [f"# {_ENDS}: {' '.join(terminal)}"] if terminal else []
    return [*lines, f"# {_BEGINS}: {reset}"] if reset else lines


def read_episodes(
    text: str, actions: dict[str, str], observations: dict[str, str], notes: list[str]
) -> tuple[list[str], str | None]:
    """The observations that end an episode, and the action that begins one.

    A comment that is nearly right may be prose, so it is no error. But it may also be a typing
    mistake that would change every return, so it is reported in `notes`.
    """

    def read(key: str, kind: str, names: dict[str, str], comments: list[list[str]]) -> list[str]:
        if values_of(text, key.capitalize()):
            notes.append(f"Skipped a comment '# {key.capitalize()}:', since it has a capital.")
        if unknown := next((word for words in comments for word in words if word not in names), ""):
            notes.append(
                f"Skipped a comment '# {key}:', since {quoted(unknown)} is not an {kind}. "
                f"{suggestion(unknown, names)}"
            )
        return [names[word] for words in comments if set(words) <= names.keys() for word in words]

    ends = [_listed(value, observations) for value in values_of(text, _ENDS)]
    begins = [[value.partition("#")[0].strip()] for value in values_of(text, _BEGINS)]
    terminal = read(_ENDS, "observation", observations, ends)
    resets = read(_BEGINS, "action", actions, begins)
    return terminal, resets[-1] if resets else None


def _listed(value: str, names: dict[str, str]) -> list[str]:
    """The words before any second #. Commas separate them too, unless they are part of a name."""
    words = value.partition("#")[0].split()
    parts = (part for word in words for part in ([word] if word in names else word.split(",")))
    return list(filter(None, parts))


def write_renaming(kind: str, word: str, name: str) -> str:
    return f"# renamed {kind}: {word} is {json.dumps(name)}"


def read_renamings(text: str, kind: str, words: tuple[str, ...]) -> dict[str, str]:
    """The name that each word of the file stands for: itself, unless a comment gives another."""
    names = dict(zip(words, words, strict=True))
    for match in filter(None, map(_RENAMING.fullmatch, values_of(text, f"renamed {kind}"))):
        word, name = match.groups()
        if word in names:
            try:
                names[word] = json.loads(name).encode().decode() or word
            except ValueError:
                raise InputError(f"The {kind} {quoted(word)} is renamed to broken text.") from None
    if len(set(names.values())) < len(words):
        raise InputError(f"The '# renamed {kind}:' comments give two {kind}s the same name.")
    return names
