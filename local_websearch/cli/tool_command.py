"""A tool's command, built from its request's fields."""

from collections.abc import Iterable
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from local_websearch.cli.printing import output_options, run_and_print, settings_options, take_flags
from local_websearch.tools.base import registry
from local_websearch.tools.base.catalog import ToolInfo


def _plain_type(annotation: Any) -> Any:
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def option_for(name: str, field: FieldInfo) -> click.Option:
    """The field's flag. It has no type or default of its own, since the request applies those."""
    flag, kind = f"--{name.replace('_', '-')}", _plain_type(field.annotation)
    default = "on" if field.default is True else field.default
    text = " ".join([field.description or "", f"[default: {default}]" if default else ""]).strip()
    if kind is bool:
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=text)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    return click.Option(
        [flag],
        multiple=get_origin(kind) is list,
        metavar="|".join(choices) or ("INTEGER" if kind is int else "TEXT"),
        help=f"{text} Repeatable." if get_origin(kind) is list else text,
        shell_complete=lambda _ctx, _param, start: [choice for choice in choices if choice.startswith(start)],
    )


def given_values(values: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if value is not None and value != ()}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}


def examples(lines: Iterable[str]) -> str:
    return "\n".join(["\b", "Examples:", *(f"  local-websearch {line}" for line in lines)])


class _QueryCommand(click.Command):
    """Takes `-foo` as a word of the query, while a mistyped `--option` is still an error."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = args[: args.index("--")] if "--" in args else args
        ctx.ignore_unknown_options = True
        ctx.help_option_names = ["-h", "--help"] if "-h" in options else ["--help"]
        known = [flag for param in self.get_params(ctx) for flag in (*param.opts, *param.secondary_opts)]
        for flag in (argument.partition("=")[0] for argument in options if argument.startswith("--")):
            if flag not in known and not ctx.resilient_parsing:
                message = f"No such option {flag!r}. To search for it, put it last, after `--`."
                raise click.NoSuchOption(flag, message, known, ctx)
        return super().parse_args(ctx, args)


def _as_batch(urls: tuple[str, ...], arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments for batch_web_fetch. A lone focus and its max_chars go to the batch, all else to each page."""
    from local_websearch.tools.batch_web_fetch import TypedRequests

    is_shared = arguments.get("focus") and not arguments.keys() & {"find_text", "smart_query"}
    shared: dict[str, Any] = {
        name: arguments.pop(name) for name in ("focus", "max_chars") if is_shared and name in arguments
    }
    return {"requests": TypedRequests({"url": url, **arguments} for url in urls), **shared}


def tool_command(entry: ToolInfo) -> click.Command:
    fields = registry.load(entry.name).request.model_fields
    is_query = entry.argument == "query"

    def callback(words: tuple[str, ...], as_json: bool, bare: bool, **values: Any) -> int:
        flags, name, arguments = take_flags(values), entry.name, given_values(values)
        if is_query or len(words) == 1:
            arguments[entry.argument] = " ".join(words)
        elif name == "web_fetch":
            name, arguments = "batch_web_fetch", _as_batch(words, arguments)
        else:
            raise click.UsageError("Give one URL.")
        return run_and_print(name, lambda: arguments, flags, as_json=as_json, bare=bare)

    is_required = fields[entry.argument].is_required()
    metavar = "URL..." if entry.name == "web_fetch" else entry.argument.upper()
    params: list[click.Parameter] = [
        click.Argument(["words"], nargs=-1, required=is_required, metavar=metavar if is_required else f"[{metavar}]"),
        *(option_for(name, field) for name, field in fields.items() if name != entry.argument),
        *settings_options(),
        *output_options(),
    ]
    command = _QueryCommand if is_query else click.Command
    return command(
        entry.command, callback=callback, params=params, help=entry.description, epilog=examples(entry.examples)
    )
