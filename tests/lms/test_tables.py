import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import InputError
from autograder.lms.tables import read_table


def table_of(content):
    return read_table("sheet.csv", content, lambda header: "key" in header)


def test_rows_are_numbered_by_their_lines():
    table = table_of(b'Title\n\nkey;b\n1;"x\ny"\n;\nkey;b\n2\n')
    assert table.header.cells == ["key", "b"]
    assert [(row.line, row.cells) for row in table.rows] == [(4, ["1", "x\ny"]), (8, ["2", ""])]
    assert table_of(b"other,b\n1,2\n") is None


def test_an_open_quote_does_not_swallow_the_rows_below():
    with pytest.raises(InputError, match="line 2: the row does not fit"):
        table_of(b'key,b\n1,"open\n2,x\n')


def test_a_short_row_is_padded_only_as_far_as_needed():
    assert table_of(b"key,b,c,d\n1\n").with_cells(2, {2: "x"}) == b"key,b,c,d\n1,,x\n"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    cells=st.lists(st.tuples(*[st.text('aé€,;\t"\n\r ', max_size=5)] * 2), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_changing_a_cell_gives_the_file_that_its_writer_would(
    cells, separator, end, encoding, quoting
):
    def written(middle):
        lines = []
        for row in [("key", "b", "c"), *[(left, middle, right) for left, right in cells]]:
            csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + end)
        return "".join(lines).encode(encoding)

    table = table_of(written("old"))
    assert [row.cells[2] for row in table.rows] == [right.strip() for _, right in cells]
    assert table.with_cells(1, {row.line: "8,5" for row in table.rows}) == written("8,5")
