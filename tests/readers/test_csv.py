"""A CSV file gives the same rows however it was saved, or a message that names the cause."""

import csv
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population
from exactprob.errors import ExactProbError, ParseError
from exactprob.readers import csv as reader
from exactprob.readers import text

CLEAN = "group,score,count\nSüd,0.25,1234\nNord,0.5,7\n"
ROWS = [["Süd", Fraction(1, 4), 1234], ["Nord", Fraction(1, 2), 7]]
NAMES = ["group", "score", "count"]


def read(folder, content, columns=None):
    path = folder / "data.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return reader.read_frame(path, columns)


@pytest.mark.parametrize("columns", [None, NAMES])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("ü", "u\u0308"),
        CLEAN.replace("1234", '"1,234"'),
        CLEAN.replace("0.25", "25%"),
        CLEAN.replace("0.25", "1/4"),
        CLEAN.replace("Nord", "group,score,count\nNord"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Applicants, by region\n\n" + CLEAN,
        "Applicants,,\nSpring term,,\n,,\n" + CLEAN,
        ",group,score,count\n0,Süd,0.25,1234\n1,Nord,0.5,7\n",
    ],
)
def test_the_same_rows_however_it_is_saved(tmp_path, content, columns):
    frame = read(tmp_path, content, columns)
    assert list(frame.columns) == NAMES
    assert frame.to_numpy().tolist() == ROWS


def test_columns_are_found_in_any_case_and_rows_keep_their_line(tmp_path):
    frame = read(tmp_path, 'Title\n\nRisk Score,Note\n1,"a\nb"\n\n2,c\n', ["risk_score"])
    assert frame["risk_score"].to_dict() == {4: 1, 7: 2}


@pytest.mark.parametrize("size", [4, 8, 12, 1 << 20])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_headings_and_cells_of_many_lines(tmp_path, monkeypatch, size, ending):
    monkeypatch.setattr(text, "BYTES_AT_A_TIME", size)
    question = ending.join(["Find; P(A),"] * 150)
    content = f'id,"{question}"{ending}7,"a{ending}b"{ending}8,c'
    (path := tmp_path / "export.csv").write_text(content, newline="")
    names, _, rows = reader.text_rows(path, ["id"])
    assert names == ("id", " ".join(["Find; P(A),"] * 150))
    assert rows == [(151, ["7", f"a{ending}b"]), (153, ["8", "c"])]


def test_missing_values_truth_values_and_genotypes(tmp_path):
    frame = read(tmp_path, "a,b,c\nNA,TRUE,Aa\n,false,aa\nNone,true,AA\n")
    assert frame.to_dict("list") == {
        "a": [None, None, "None"],
        "b": [True, False, True],
        "c": ["Aa", "aa", "AA"],
    }


@pytest.mark.parametrize(
    ("content", "words", "line"),
    [
        ("", "is empty", None),
        ("a,b\n", "no rows", 1),
        ("1,2\n3,4\n", "column names", 1),
        ("a,a\n1,2\n", "2 columns are called a", 1),
        ("a,b\n1,2\n3,4\n5\n", "1 cell,", 4),
        ("a,b\n1,2\n3,4\n5,6,7\n", "3 cells", 4),
        ('a,b\n1,2\n3,"4\n5,6\n', "quote", 3),
        ("a;n\nx;12\ny;1.234\n", "could be 1234", 3),
        ("a;n\nx;12\ny;1,234\n", "could be 1234", 3),
        ("a;n\nx;0.5\ny;0,5\n", "mixes decimal", 3),
        ("a,n\nMale,1\nmale,2\n", "letter case", 3),
        ("a,n\nx,1\ny,2\nTotal,3\n", "add up the others", 4),
        (b"PK\x03\x04\x14\x00", "ends in .xlsx", None),
    ],
)
def test_what_is_broken_or_ambiguous_is_refused_with_its_line(tmp_path, content, words, line):
    with pytest.raises(ParseError, match=words) as raised:
        read(tmp_path, content)
    assert getattr(raised.value.place, "line", None) == line


def test_a_wrong_column_or_path_says_what_there_is(tmp_path):
    with pytest.raises(ParseError, match="Did you mean score"):
        read(tmp_path, CLEAN, ["group", "scor"])
    with pytest.raises(ParseError, match="cannot be read"):
        reader.read_frame(tmp_path / "absent.csv")


def test_a_long_file_comes_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "ROWS_AT_A_TIME", 100)
    path, told = tmp_path / "long.csv", []
    path.write_text("a,b\n" + "".join(f"{i},{i}.5\n" for i in range(250)), newline="")
    parts = list(reader.frames(path, floats={"b"}, progress=told.append))
    assert [len(part) for part in parts] == [100, 100, 50]
    assert [x for part in parts for x in part["b"]] == [i + 0.5 for i in range(250)]
    assert sum(told) == path.stat().st_size


@given(
    st.lists(st.tuples(st.text('xyz,;"|', min_size=1), st.integers()), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path, rows, separator):
    with open(tmp_path / "data.csv", "w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("word", "number"), *rows])
    frame = reader.read_frame(tmp_path / "data.csv", ["word", "number"])
    assert list(frame.itertuples(index=False, name=None)) == rows


@given(st.text('ab1.,;"\n\r \0'))
def test_any_text_is_read_or_refused(tmp_path, content):
    try:
        assert len(read(tmp_path, content))
    except ExactProbError as error:
        assert "\n" in error.message


def test_a_population_finds_its_weights_and_refuses_a_spreadsheets_errors(tmp_path):
    (path := tmp_path / "data.csv").write_text("x,COUNT\n0,1\n1,3\n")
    assert 4 * Population.from_csv(path, weight="count").P("x = 1") == 3
    path.write_text("x\n1\n#DIV/0!\n")
    with pytest.raises(ParseError, match="line 3"):
        Population.from_csv(path)


def test_full_width_digits_are_the_same_number(tmp_path):
    path = tmp_path / "ill.csv"
    path.write_text("ill\n１\n1\n0\n", "utf-8")
    assert reader.read_frame(path)["ill"].tolist() == [1, 1, 0]
