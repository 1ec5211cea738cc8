"""What a student or a marker typed, as HTML: Markdown with formulas, and nothing that acts.

Whatever is not set stays on the page as it was typed, so that no part of an answer is hidden.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from autograder.errors import InputError
from autograder.formats.mathml import mathml

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LONGEST_FORMULA = 4000
# Macros can expand without end, and the rest could hide a part of the answer.
_NOT_SET = re.compile(
    r"\\(?:(?:re)?new[a-z]+|def|Declare[A-Za-z]+|[hv]?phantom|[Rr]ule|raise(?:box)?|lower)(?![a-z])"
    r"|\\(?:[hm]space\*?|m?kern|[hm]skip)[\s{]*(?:-|\d\d)|(?<!\\)%"
)
_BRACKETED = re.compile(r"\\\((.{1,1000}?)\\\)|\\\[(.{1,1000}?)\\\]", re.DOTALL)
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray)\*?\}")
_EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")


def typed_html(text: str) -> Markup:
    return Markup(_parser().render(_with_dollars(text)))


@lru_cache(maxsize=1024)
def typed_line(text: str) -> Markup:
    """Without a paragraph around it."""
    return Markup(_parser().renderInline(_with_dollars(text)))


def _with_dollars(text: str) -> str:
    return _BRACKETED.sub(lambda m: f"${m[1].strip()}$" if m[1] else f"$${m[2]}$$", text)


@cache
def _parser() -> "MarkdownIt":
    # Most commands set no such text, and need not wait for these imports.
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    # Tables stay off too: the bar in `p(a|b)` would end a cell, and the last cell would be lost.
    parser.disable(["link", "image", "autolink", "reference", "code", "lheading", "blockquote"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for name in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(name, _formula)
    # In `p(a)*p(b)*p(c)`, the stars are no emphasis.
    for name in ("em_open", "em_close"):
        parser.add_render_rule(name, lambda _, tokens, n, *rest: tokens[n].markup)
    parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
    parser.add_render_rule("heading_close", lambda *_: "</strong></p>")
    parser.add_render_rule("list_item_open", _list_item)
    return parser


def _list_item(_: Any, tokens: Sequence["Token"], n: int, *rest: Any) -> str:
    """A proof refers to its steps by the numbers that were typed."""
    return f'<li value="{int(tokens[n].info)}">' if tokens[n].info else "<li>"


def _formula(_: Any, tokens: Sequence["Token"], n: int, *rest: Any) -> str:
    token = tokens[n]
    is_block = token.type != "math_inline"
    tex = _ALIGNED.sub(r"\\\1{align*}", _EQUATION.sub("", token.content))
    if not (markup := _set(tex, is_block)):
        markup = f"<code>{escape(token.markup + token.content + token.markup)}</code>"
    return f'<span class="equation">{markup}</span>' if is_block else markup


def _set(tex: str, is_block: bool) -> str:
    if len(tex) > _LONGEST_FORMULA or _NOT_SET.search(tex):
        return ""
    try:
        return mathml(" ".join(tex.split()), is_block)
    except InputError:
        return ""
