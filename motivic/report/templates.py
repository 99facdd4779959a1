"""The templates, styles and scripts in ``assets``."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from motivic.tables.terminal import counted, printable

_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {"counted": counted, "printable": printable}
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def fill(template: str, **values: Any) -> bytes:
    # A file's name may hold bytes that are no Unicode at all.
    return _ENVIRONMENT.get_template(template).render(values).encode(errors="replace")
