"""What an editor can tell about the SDK without running it."""

import inspect
import typing

import jedi
import pytest

import croupier
from croupier import _vocabulary, v1
from tests.harness.servers import ROOT

PROJECT = jedi.Project(ROOT, added_sys_path=[ROOT / "client"])
CLASSES = [
    f"{module}.{name}" for module in ("croupier", "croupier.aio") for name in croupier.aio.__all__
]


def editor(code):
    environment = jedi.InterpreterEnvironment()
    return jedi.Script(f"import croupier\n{code}", project=PROJECT, environment=environment)


@pytest.mark.parametrize("path", CLASSES)
@pytest.mark.long
def test_jedi_shows_the_signature_and_docstring_of_every_public_method(path):
    methods = inspect.getmembers(eval(path), inspect.isfunction)
    public = {name: method for name, method in methods if not name.startswith("_")}
    assert public
    script = editor(f"thing: {path}\n" + "".join(f"thing.{name}()\n" for name in public))
    for line, (name, method) in enumerate(public.items(), 3):
        real = inspect.signature(method)
        _, *parameters = real.parameters.values()
        (shown,) = script.get_signatures(line, len(f"thing.{name}("))
        assert [one.name for one in shown.params] == [one.name for one in parameters], name
        assert shown.docstring(raw=True) == inspect.getdoc(method), name
        assert " -> " in shown.to_string(), name
        for parameter in parameters:
            assert parameter.annotation is not parameter.empty, name
            assert parameter.kind is not parameter.VAR_KEYWORD, name


@pytest.mark.parametrize(
    "code",
    [
        "croupier.Client().create_table().join('ada').",
        "async def play():\n    table = await croupier.aio.Client().create_table()\n"
        "    seat = await table.join('ada')\n    seat.",
    ],
)
def test_jedi_follows_one_handle_to_the_next(code):
    assert {"bet", "act", "leave"} <= {found.name for found in editor(code).complete()}


def literals(annotation):
    kinds = [kind for kind in typing.get_args(annotation) if typing.get_origin(kind)]
    return [value for kind in kinds for value in typing.get_args(kind)]


def test_every_action_rule_value_and_reason_is_spelt_out_in_the_types():
    for seat in (croupier.Seat, croupier.aio.Seat):
        actions = literals(typing.get_type_hints(seat.act)["action"])
        assert actions == [croupier.action_name(action) for action in v1.Action.values()[1:]]
    for field in v1.Rules.DESCRIPTOR.fields:
        if field.enum_type:
            names = literals(typing.get_type_hints(croupier.RuleChanges)[field.name])
            chosen = [getattr(croupier.rules(**{field.name: name}), field.name) for name in names]
            assert chosen == [value.number for value in field.enum_type.values[1:]], field.name
    reasons = [f"ERROR_REASON_{name}" for name in typing.get_args(_vocabulary.ErrorReasonName)]
    assert reasons == v1.ErrorReason.keys()[1:]
