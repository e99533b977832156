"""A few of the JavaScript modules as one plain script, for where modules cannot be loaded."""

import posixpath
import re

from psrviz.web.assets import WEB

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:class|const|function) (\w+))", re.MULTILINE)


def script(path: str) -> str:
    """An expression that runs a module after those that it imports, and gives its exports.

    The modules may import only by name, and export only declarations.
    """
    definitions: dict[str, str] = {}

    def define(path: str) -> str:
        def imported(found: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
            return f"const {found[1]} = {define(other)};"

        exports = f'modules["{path}"]'
        if path not in definitions:
            source = _IMPORT.sub(imported, (WEB / path).read_text(encoding="utf-8"))
            body = f"{_EXPORT.sub('', source)}return {{ {', '.join(_EXPORT.findall(source))} }};"
            definitions[path] = f"{exports} = (() => {{\n{body}\n}})();\n"
        return exports

    exports = define(path)
    body = f'"use strict";\nconst modules = {{}};\n{"".join(definitions.values())}return {exports};'
    return f"(() => {{\n{body}\n}})()"
