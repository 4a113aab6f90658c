import json

import pytest
import yaml

from leakworth.errors import InputError
from leakworth.settings.study import StudySettings
from leakworth.stages.config import Config, parse_config

STUDY = {"table": "a.csv", "target": "y"}
URL = {"source": "http://127.0.0.1/a.zip", "md5": "0" * 32}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gruop": "id"}, r"studies.s: 'gruop' is not a known key. Did you mean 'group'\?"),
        ({"models": ["forrest"]}, "studies.s.models.0.*Did you mean 'forest'"),
        ({"models": ["cnn"]}, "needs `images`"),
        ({"models": [{"model": "cnn", "params": {"epoch": 1}}]}, "Did you mean 'epochs'"),
        ({"models": ["linear", "linear"]}, "listed twice"),
        ({"seeds": [1, 1]}, "listed twice"),
        ({"seeds": []}, "studies.s.seeds"),
        ({"design": "pared"}, "studies.s.design"),
        ({"table": {"source": "a.csv", "md5": "123"}}, "md5"),
        ({"table": {}}, "needs a `source` or a `loader`"),
        ({"images": {"column": "x", "sources": [URL, URL | {"md5": "1" * 32}]}}, "Give one another `name`"),
    ],
)
def test_a_mistake_is_named_with_its_place(change, message):
    with pytest.raises(InputError, match=f"(?s)my.yaml.*{message}"):
        parse_config({"studies": {"s": STUDY | change}}, "my.yaml")


def test_a_study_name_cannot_leave_the_results_folder():
    with pytest.raises(InputError):
        parse_config({"studies": {"../s": STUDY}}, "my.yaml")


def test_the_published_schema_is_current_and_accepts_the_shipped_configs(root):
    import jsonschema

    schema = json.loads((root / "config/schema.json").read_text())
    assert schema == Config.model_json_schema()
    for name in ("config", "ham10000", "har"):
        jsonschema.validate(yaml.safe_load((root / f"config/{name}.yaml").read_text()), schema)


def test_every_key_is_documented(root):
    page = (root / "config/README.md").read_text()
    assert [key for key in StudySettings.model_fields if f"`{key}`" not in page] == []
