import doctest
import inspect

import pytest

import leakworth as lw
from leakworth.settings.study import DEFAULTS


@pytest.mark.parametrize("name", lw.__all__)
def test_every_public_name_has_an_example_that_runs(name):
    public = getattr(lw, name)
    example = doctest.DocTestParser().get_doctest(inspect.cleandoc(public.__doc__), {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 1) == (0, True)


@pytest.mark.parametrize("name", [name for name in lw.__all__ if inspect.isfunction(getattr(lw, name))])
def test_every_parameter_is_explained(name):
    text = getattr(lw, name).__doc__
    text += lw.audit_split.__doc__ * ("those of `audit_split`" in text)
    assert [each for each in inspect.signature(getattr(lw, name)).parameters if each not in text] == []
    assert "Returns" in text


def test_the_options_of_measure_inflation_are_in_its_signature_with_the_settings_defaults():
    parameters = inspect.signature(lw.measure_inflation).parameters
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values())
    assert set(inspect.signature(lw.Study).parameters) - {"settings"} < set(parameters)
    assert (parameters["n_splits"].default, list(parameters["seeds"].default)) == (DEFAULTS.folds, DEFAULTS.seeds)
