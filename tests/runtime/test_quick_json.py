import json

from hypothesis import given
from hypothesis import strategies as st

from orgbrief.runtime import quick_json

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text(), values))
def test_it_agrees_with_json(value):
    assert quick_json.dumps(value) == json.dumps(value)
    text = json.dumps(value, ensure_ascii=False, indent=1)
    assert quick_json.object_in(f" {text}\n") == value
    assert quick_json.object_in(text[:-1]) is quick_json.object_in(f"{text}x") is None
