"""The manual's examples."""

import re
import shlex

from tests import making

PAGES = [making.ROOT / "README.md", *sorted((making.ROOT / "doc").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (making.ROOT / "doc" / page).read_text(), re.MULTILINE | re.DOTALL)


def lines(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return [line for line in text.splitlines() if shlex.split(line, comments=True)]
