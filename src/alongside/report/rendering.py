"""Filling the templates. Every value is escaped unless the template says otherwise."""

from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from alongside import web

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("alongside.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(asset=web.asset, plotly=get_plotlyjs)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
