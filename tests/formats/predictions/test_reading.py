import contextlib
import csv
import io
import json
import pickle
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cinetechbench_hf import InputError, limits, score_qa
from cinetechbench_hf.formats.predictions.columns import header_score
from cinetechbench_hf.formats.predictions.reading import parse_predictions, read_predictions
from cinetechbench_hf.formats.tables import delimited_rows
from tests.conftest import FIXTURES
from tests.made_up import REPLIES

PAIRS = list(REPLIES.items())
ROWS = [{"id": name, "prediction": text} for name, text in PAIRS]
HEADER = ("id", "prediction")


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(table, **options):
    content = io.BytesIO()
    pq.write_table(table, content, **options)
    return content.getvalue()


def batch(name, body, status=200):
    return {"id": "batch_req_1", "custom_id": name, "response": {"status_code": status, "body": body}, "error": None}


def chat(text):
    return {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}


def renamed(change):
    return lines({"id": change(name), "prediction": text} for name, text in PAIRS)


CSV = delimited([HEADER, *PAIRS])
FRAME = pd.DataFrame(ROWS)
SAME = {
    "lines": lines(ROWS),
    "blank lines and CRLF": "\n" + lines(ROWS).replace("\n", "\r\n\r\n"),
    "joined files with marks": "\ufeff" + lines(ROWS[:2]) + "\ufeff" + lines(ROWS[2:]),
    "repeated rows": lines(ROWS + ROWS),
    "failure then reply": lines([{"id": "café.jpg", "prediction": None, "error": "timeout"}, *ROWS]),
    "fenced, with comments": "```json\n// run 3\n" + lines(ROWS[:2]) + "# more\n" + lines(ROWS[2:]) + "```",
    "list": json.dumps(ROWS, indent=1),
    "list of pairs": json.dumps(PAIRS),
    "wrapped list": json.dumps({"model": "m", "predictions": ROWS}),
    "wrapped mapping": json.dumps({"name": "m", "predictions": REPLIES}),
    "mapping": json.dumps(REPLIES),
    "mapping a line": lines({name: text} for name, text in PAIRS),
    "pandas columns": FRAME.to_json(),
    "pandas split": FRAME.to_json(orient="split"),
    "pandas index": FRAME.to_json(orient="index"),
    "pandas csv": FRAME.to_csv(),
    "upstream descriptions": json.dumps({name: {"Description": text} for name, text in PAIRS}),
    "upstream description lists": json.dumps({name: {"Description": [text]} for name, text in PAIRS}),
    "descriptions with more keys": json.dumps({n: {"Description": t, "by": "run 3"} for n, t in PAIRS}),
    "answers beside numbers": delimited([("id", "answer", "seconds"), *((*pair, 1.5) for pair in PAIRS)]),
    "upstream captions": lines({"file_id": name, "caption": text} for name, text in PAIRS),
    "upstream results": json.dumps(
        {"Summary": {}, "Results": [{"ImageName": n, "GroundTruthAnswer": "D", "RawOutput": t} for n, t in PAIRS]}
    ),
    "chat batch": lines(batch(name, chat(text)) for name, text in PAIRS),
    "responses batch": lines(
        batch(name, {"output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": text}]}]})
        for name, text in PAIRS
    ),
    "answers in the upload": lines({**row, "answer": "D", "correct": True} for row in ROWS),
    "row numbers as id": lines({"id": at, "image": n, "response": t} for at, (n, t) in enumerate(PAIRS)),
    "csv": CSV,
    "utf-8 mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 unmarked": lines(ROWS).encode("utf-16-be"),
    "windows-1252": CSV.encode("cp1252"),
    "semicolons": "sep=;\n" + delimited([HEADER, *PAIRS], delimiter=";"),
    "tabs": delimited([HEADER, *PAIRS], delimiter="\t"),
    "title and empty rows": delimited([["Results, run 3"], [], ["", ""], HEADER, PAIRS[0], ["", ""], *PAIRS[1:]]),
    "title in brackets": "[run 3]\n" + CSV,
    "title as a comment": "# run 3\n" + CSV,
    "joined tables": CSV + CSV,
    "other names": delimited([(" Image Name", "Model Output "), *PAIRS]),
    "answer as the only reply": delimited([("ID", "ANSWER"), *PAIRS]),
    "xlsx": workbook([["Notes"]], [["My run"], [], [None, *HEADER], *([None, *pair] for pair in PAIRS)]),
    "parquet": parquet(pa.Table.from_pylist([{**row, "image": {"bytes": b"x", "path": "p"}} for row in ROWS])),
    "ids with folders": renamed(lambda name: "C:\\stills\\" + name),
    "ids without extensions": renamed(lambda name: name.removesuffix(".jpg")),
    "ids in capitals": renamed(lambda name: f" data/{name.upper()} "),
    "ids decomposed": renamed(lambda name: unicodedata.normalize("NFD", name)),
}


def saved(tmp_path, content):
    path = tmp_path / "replies.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("form", SAME)
def test_every_form_of_a_file_gives_the_same_result(form, tmp_path, tiny):
    result = score_qa(saved(tmp_path, SAME[form]), tiny)
    assert {item["id"]: item["reply"] for item in result.items} == REPLIES
    assert result.metrics == {"accuracy": 50.0}
    assert result.counts == {"expected": 4, "scored": 2, "missing": 0, "unparsed": 2, "failed": 0}


@pytest.mark.parametrize("objects", [REPLIES, ROWS, PAIRS, FRAME, FRAME.set_index("id"), pd.Series(REPLIES)])
def test_objects_in_memory_are_read_as_files_are(objects):
    assert [(each.id, each.text) for each in read_predictions(objects)] == PAIRS


REFUSED = {
    "empty": ("", "holds no predictions"),
    "header alone": ("id,prediction\n", "holds no predictions"),
    "no header": ("s3.jpg,A\n", "Add the header"),
    "no reply column": ("id,gpt\ns3.jpg,A\n", "no column of replies among: id, gpt"),
    "two reply columns": ("id,output,response\ns3.jpg,A,B\n", "line 2: the columns 'output' and 'response'"),
    "one name twice": ("id,prediction,Prediction\ns3.jpg,A,B\n", "two columns are named"),
    "two id columns": ("id,image,prediction\ns3.jpg,s4.jpg,A\n", "could both be the id"),
    "answers beside an unknown column": ("id,answer,gpt\ns3.jpg,B,A\n", "may hold references"),
    "the same in Parquet": (
        parquet(pa.table({"id": ["s3.jpg"], "answer": ["B"], "gpt": ["A"]})),
        "may hold references",
    ),
    "two replies": ("id,prediction\ns3.jpg,A\nS3,B\n", "line 2 and at .*line 3"),
    "one key twice": ('{"s3.jpg": "A", "s3.jpg": "B"}', "two different values"),
    "several samples": ('{"s3.jpg": ["A", "B"]}', "2 different values"),
    "no id matches": ("id,prediction\ns33.jpg,A\n", "No id matches.*nearest: 's3.jpg'"),
    "bare replies": ('["A", "B"]', "row 1: 'A' has no id"),
    "row without id": (lines([ROWS[0], {"prediction": "A"}]), "line 2 has no 'id'"),
    "torn line": (lines(ROWS)[:-9], "line 4: not valid JSON"),
    "unquoted comma": ("id,prediction\ns3.jpg,Not A, but B\n", "line 2 has more cells"),
    "open quote": ('id,prediction\ns3.jpg,"A\ns4.jpg,B\n', "line 2: a quoted cell"),
    "no encoding": (b"id,prediction\ns3.jpg,\x81\xff\x8d\n", "Save it as UTF-8"),
    "pickle": (pickle.dumps(REPLIES), "never opened"),
    "damaged workbook": (workbook([HEADER, *PAIRS])[:900], "not a readable xlsx"),
    "damaged parquet": (SAME["parquet"][:-20], "not a readable Parquet"),
    "parquet on which pyarrow aborts": ((FIXTURES / "fuzzed.parquet").read_bytes(), "not a readable Parquet"),
    "two sheets": (workbook([HEADER, *PAIRS], [HEADER, *PAIRS]), "several sheets"),
    "deep nesting": ("[" * 100_000, "nested deeper"),
    "nesting in a row": ('{"id": "s3.jpg", "prediction": ' + "[" * 70 + "]" * 70 + "}", "nested deeper"),
    "long text": (lines([{"id": "s3.jpg", "prediction": "x" * (limits.MAX_TEXT_CHARS + 1)}]), "limit of 1,000,000"),
    "many rows": ("{}\n" * (limits.MAX_ROWS + 2), "limit of 1,000,000 rows"),
    "many columns": ("id,prediction" + ",x" * limits.MAX_COLUMNS, "limit of 1,000 columns"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_doubtful_file_is_refused_with_the_cause(fault, tmp_path, tiny):
    content, cause = REFUSED[fault]
    with pytest.raises(InputError, match=cause) as refusal:
        score_qa(saved(tmp_path, content), tiny)
    assert "replies.txt" in str(refusal.value)


@pytest.mark.slow
def test_files_that_expand_hugely_are_refused():
    bomb = io.BytesIO(workbook([HEADER, *PAIRS]))
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/x", bytes(limits.MAX_WORKBOOK_BYTES))
    with pytest.raises(InputError, match="unpacks to more"):
        parse_predictions(bomb.getvalue(), "f")
    repeated = pa.DictionaryArray.from_arrays([0] * 5000, ["x" * 900_000])
    content = parquet(pa.table({"id": ["a"] * 5000, "prediction": repeated}), store_schema=False)
    assert len(content) < 100_000
    with pytest.raises(InputError, match="once unpacked"):
        parse_predictions(content, "f")


def test_one_shared_text_in_a_dictionary_column_counts_for_every_row():
    repeated = pa.DictionaryArray.from_arrays([0] * 5000, ["x" * 900_000])
    with pytest.raises(InputError, match="once unpacked"):
        parse_predictions(parquet(pa.table({"id": ["a"] * 5000, "prediction": repeated})), "f")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        read_predictions(tmp_path / "huge")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b'id\tprediction\na\t"B" is right\n', '"B" is right'),
        (workbook([HEADER, ("a", "=== B ===")]), "=== B ==="),
        (b'{"id": "a", "prediction": "B \\ud83d"}', "B \ufffd"),
        ('{"id": "a", "prediction": "B\u2028C"}'.encode(), "B\u2028C"),
        (b"id,prediction\na\n", ""),
    ],
)
def test_odd_replies_survive(content, text):
    assert [each.text for each in parse_predictions(content, "f")] == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-32"])
@pytest.mark.parametrize("form", ["答案：{}", "我认为答案是{}，因为画面左右对称。"])
def test_chinese_replies_are_read_in_their_encoding(form, encoding, caplog):
    texts = [form.format(letter) for letter in "ABCD" * 10]
    content = delimited([HEADER, *((f"{at:03}-Scale-001.jpg", text) for at, text in enumerate(texts))])
    assert [each.text for each in parse_predictions(content.encode(encoding), "f")] == texts
    assert ("read as GBK" in caplog.text) == (encoding == "gbk")


@pytest.mark.parametrize("mess", ["é" * 90, "Ã©", "\x1b[0m", "½’\x07\x08", "★" * 300 + "ééééé", "정답", "🎬" * 100])
@pytest.mark.parametrize("rows", [1, 40])
def test_valid_utf8_is_read_as_it_is_however_messy(mess, rows, caplog):
    content = delimited([HEADER, *((f"q{at}", f"B {mess}") for at in range(rows))])
    without_colours = f"B {mess}".replace("\x1b[0m", "")
    assert [each.text for each in parse_predictions(content.encode(), "f")] == [without_colours] * rows
    assert not caplog.text


@pytest.mark.parametrize(
    ("reply", "cause"), [(b"\x81\xff", "not valid text in one encoding"), (b"B" + bytes(8), "NUL bytes")]
)
def test_text_that_cannot_be_decoded_is_refused_with_the_cause(reply, cause):
    content = b"id,prediction\na," + reply + b"\n"
    with pytest.raises(InputError, match=cause):
        parse_predictions(content, "f")


def test_failed_batch_requests_are_failures():
    rows = [
        batch("a", {"error": {"message": "quota"}}, 429),
        {"custom_id": "b", "response": None, "error": {"code": 1}},
    ]
    assert [each.error for each in parse_predictions(lines(rows).encode(), "f")] == ["quota", "{'code': 1}"]


_TEXTS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=30)


@given(st.lists(_TEXTS, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_reply_survives_a_table(texts, delimiter):
    content = delimited([HEADER, *((f"i{at}", text) for at, text in enumerate(texts))], delimiter=delimiter)
    rows = delimited_rows(content.replace("\r\n", "\n"), "f", header_score)
    assert [row.text("prediction").strip() for row in rows] == [text.strip() for text in texts]


@pytest.mark.parametrize(
    "text", ["정답은 E입니다", "答案是B", "答えはBです", "Ответ: B", "✅ B", "It’s B", "Réponse : B"]
)
def test_one_short_reply_is_enough_to_know_utf8(text):
    assert parse_predictions(f"id,prediction\n001-Scale-001.jpg,{text}\n".encode(), "f")[0].text == text


_KEYS = st.sampled_from(
    ["id", "prediction", "Results", "data", "columns", "custom_id", "response", "body", "error", "x"]
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
)


@given(st.binary() | _JSON.map(lambda value: json.dumps(value).encode()))
def test_any_content_is_read_or_refused(content):
    with contextlib.suppress(InputError):
        assert all(each.id and isinstance(each.text, str) for each in parse_predictions(content, "f"))
