from cinetechbench_hf.signature import asking_fields


def test_long_values_that_begin_alike_are_signed_apart():
    start = "Think step by step about the framing and the light, and after that "
    first, second = (asking_fields({"task": "qa", "options": start + end}) for end in ("answer.", "be brief."))
    assert first != second
