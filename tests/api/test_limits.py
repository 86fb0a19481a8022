"""An absurd number gets an error that names the option and its limit."""

import re
from typing import get_args

import pytest
from support.data import invoke

import folkways
from folkways.api.documentation import COMMANDS
from folkways.config.base import Config, flag

ABSURD = [10**23, -(10**23), 10**400, 1e300, float("nan"), float("inf"), float("-inf")]
ABSURD += [*map(str, ABSURD), "9" * 5000]


def holds_numbers(kind):
    return kind in (int, float) or any(map(holds_numbers, get_args(kind)))


def numeric_fields(config):
    for name, field in config.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Config):
            yield from numeric_fields(field.annotation)
        elif holds_numbers(field.annotation):
            yield name


FIELDS = [(name, field) for name, one in COMMANDS.items() for field in numeric_fields(one.config)]


def test_the_walk_reaches_nested_and_optional_fields():
    assert {("run", "timeout"), ("run", "price"), ("rate", "port"), ("train", "seed")} < set(FIELDS)


@pytest.mark.parametrize(("command", "field"), FIELDS)
def test_every_number_has_a_limit(command, field):
    for number in ABSURD:
        value = (1, number) if field.endswith("price") else number
        with pytest.raises(folkways.InputError) as raised:
            COMMANDS[command].config.of(**{field: value})
        assert re.match(rf"{flag(field)}: .*(at most|below) \d", str(raised.value)), number


@pytest.mark.parametrize(
    ("option", "value", "limit"),
    [
        ("--timeout", "1e300", "at most 1,000,000"),
        ("--max-tokens", "9" * 23, "at most 10,000,000"),
        ("--fail-under", "accuracy=1e999", "a share"),
        ("--extra-body", '{"top_p": NaN}', "JSON"),
        ("--extra-body", "[" * 100_000, "JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_on_the_command_line(data, out, option, value, limit):
    done = invoke(
        "run", "vqa", data, "--model", "openai/m", "--out", out, "--dry-run", option, value
    )
    assert done.exit_code == 2
    assert option in done.stderr
    assert limit in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("timeout = inf", "--timeout: .* at most"),
        ("max_cost = nan", "--max-cost: .* at most"),
        ("seed = " + "9" * 5000, "not valid TOML"),
    ],
    ids=["timeout", "cost", "digits"],
)
def test_in_a_plan(tmp_path, out, line, message):
    plan = tmp_path / "plan.toml"
    tasks = '[[tasks]]\ntask = "vqa"\ndata = "starter"\nmax_cost = 1\n'
    plan.write_text(f'{line}\nmodels = ["openai/m"]\n{tasks}')
    with pytest.raises(folkways.InputError, match=message):
        folkways.audit(plan, out=out, dry_run=True)
