from contextlib import suppress

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cinetechbench_hf import InputError
from cinetechbench_hf.hub.front_matter import FrontMatter, to_yaml

words = st.sampled_from(["a", "b c", "d: e", "# f", "é", "'", "", "x" * 90 + " y", "two\nlines"])
scalars = st.none() | st.booleans() | st.integers(-5, 5) | st.sampled_from([0.5, 1e-7]) | words
keys = st.sampled_from("klmn")
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)


def block_of(card):
    return yaml.safe_load(card.removeprefix("---\n").rpartition("---\n")[0])


@given(
    st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["no", "On", "1e3", "null", "0x1F"])
)
def test_what_we_write_is_read_back_by_the_hubs_yaml(value):
    assert yaml.safe_load(to_yaml({"key": [value]})) == {"key": [value]}


@settings(max_examples=150)
@given(values, values, st.sampled_from([False, True, None]), st.sampled_from([2, 4]))
def test_any_value_can_take_any_others_place(old, new, flow, indent):
    text = yaml.safe_dump(
        {"first": 1, "model-index": old, "last": [2]}, default_flow_style=flow, indent=indent, sort_keys=False
    )
    card = f"---\n# above\n{text}# below\n---\nBody\n"
    matter = FrontMatter(card, "card")
    if repr(matter.data["model-index"]) == repr(old):  # YAML 1.1 and 1.2 read it alike
        edited = matter.with_index(new)
        assert block_of(edited) == {"first": 1, "model-index": new, "last": [2]}
        assert edited.startswith("---\n# above\n")
        assert edited.endswith("# below\n---\nBody\n")


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [*"[]{},:-#|>?'\"\t\r ", "\n", "\n  ", "model-index: ", "b", "- ", "&x ", "*x", "<<: ", "!!set ", "..."]
        ),
        max_size=14,
    )
)
def test_any_block_is_edited_faithfully_or_refused(pieces):
    with suppress(InputError):
        matter = FrontMatter(f"---\n{''.join(pieces)}\n---\n", "card")
        wanted = matter.data | {"model-index": [{"z": 1}]}
        assert FrontMatter(matter.with_index([{"z": 1}]), "card").data == wanted


@given(
    st.floats().map(lambda number: yaml.safe_dump(number).split()[0]) | st.sampled_from(["~", "null", "False", "1.50"])
)
def test_the_owners_values_keep_their_spelling(value):
    lines = f"model-index:\n- value: {value}\n"
    matter = FrontMatter(f"---\n{lines}---\n", "card")
    assert matter.with_index([*matter.data["model-index"], "ours"]) == f"---\n{lines}- ours\n---\n"
