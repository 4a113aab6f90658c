import json
import math

import pytest
import yaml

from leakworth.errors import InputError
from leakworth.settings.config_files import parse_yaml, read_config
from leakworth.settings.model import Model
from leakworth.settings.study import StudySettings
from leakworth.stages.config import parse_config


@pytest.mark.parametrize("word", ["yes", "No", "off", "true", "010", "1.10", "1e3", "0x1F", "12:30", "2024-01-31"])
def test_a_name_or_a_class_stays_as_it_is_spelt(word):
    text = "{table: t.csv, target: @, positive: @, group: @, exclude: [@], where: {@: @, params: [@]}}"
    study = StudySettings.of(**parse_yaml(text.replace("@", word)))
    assert [study.target, study.positive, study.group[0].column, *study.exclude] == [word] * 4
    assert study.where == {word: [word], "params": [word]}


def test_a_setting_gives_its_value_its_type():
    text = "{screen: no, folds: 010, test_share: 1e-1, seeds: 7, design: kfold, group: ~}"
    study = StudySettings.of(**parse_yaml(text))
    assert (study.screen, study.folds, study.test_share, study.seeds, study.group) == (False, 10, 0.1, [7], [])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("-2.5E+3", -2500.0),
        (".inf", math.inf),
        ("010", 10),
        ("1_000", 1000),
        ("no", False),
        ("True", True),
        ("null", None),
        ("'1e-3'", "1e-3"),
        ("'no'", "no"),
        ("12:30", "12:30"),
        ("l2", "l2"),
        ("{yes: [1e2, 3]}", {"yes": [100.0, 3]}),
    ],
)
def test_params_reach_a_job_as_what_they_look_like(text, value):
    given = "{table: {loader: 'a.py:b', params: {x: @}}, models: {model: linear, params: {x: @}}}".replace("@", text)
    study = StudySettings.of(**parse_yaml(given))
    model = Model.model_validate_json(study.variants["linear"].model_dump_json())
    table = StudySettings.model_validate_json(study.only("table")).table
    assert repr(model.params) == repr(table.params) == repr({"x": value})


def test_a_sweep_is_over_numbers():
    assert Model.of(**parse_yaml("{model: linear, sweep: {C: [1e-3, 1]}}")).sweep == {"C": [0.001, 1]}


def test_anchors_and_json_are_read():
    assert parse_yaml("a: &a {x: b}\nc: {<<: *a, y: d}")["c"] == {"x": "b", "y": "d"}
    assert parse_yaml(json.dumps({"a": [1e-9, "no"]}, indent="\t")) == {"a": [1e-9, "no"]}


@pytest.mark.parametrize("name", ["config", "ham10000", "har", "real-tables"])
def test_the_shipped_configs_mean_what_yaml_says(root, name):
    path = root / f"config/{name}.yaml"
    assert parse_config(read_config(path), "") == parse_config(yaml.safe_load(path.read_text()), "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: b\nc: [", "not valid YAML.*line 2"),
        ("", "must hold keys"),
        ("a: " + "[" * 5000, "32 levels"),
        ("a: &a [*a]", "32 levels"),
        ("k0: &k0 x\n" + "".join(f"k{at + 1}: &k{at + 1} [{f'*k{at},' * 9}]\n" for at in range(12)), "000 values"),
    ],
    ids=["cut short", "empty", "deep", "endless", "huge"],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(InputError, match=f"(?s)my.yaml.*{cause}"):
        read_config(tmp_path / "my.yaml")
