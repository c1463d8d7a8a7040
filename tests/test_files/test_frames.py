"""The tables that `price` and `split` take and give."""

import io

import numpy as np
import pandas as pd
import pytest

from bandit_envs.files import bulk
from bandit_envs.files import rows as rows_module
from bandit_envs.files.fields import shared_mark
from bandit_envs.files.rows import Rows
from driftbandits.frames import write_csv

FRAME = pd.DataFrame(
    {
        "Date": pd.to_datetime(["2024-01-13", "2024-01-13", "2024-01-14"]),
        "SKU": ["007", "=b", "007"],
        "Qty": [1200, 3, 4],
        "price": [1.5, 2.25, np.nan],
        "promo": [True, False, False],
    },
    index=[10, 20, 30],
)
EXPORT = (
    "Weekly report\n\nDate;SKU;Qty;Price (EUR);promo\n13.01.2024;007;1.200;1,50 €;Yes\n;;;;\n"
    "13.01.2024;'=b;3;2,25 €;no\n14.01.2024;007 ;4;;0\n"
)


@pytest.fixture(params=["frame", "text", "indexed", "categories", "file", "bulk"])
def table(request, tmp_path, monkeypatch):
    if request.param == "bulk":
        monkeypatch.setattr(rows_module, "BULK_BYTES", 0)
    (tmp_path / "sales.csv").write_text(EXPORT, "utf-8")
    return {
        "frame": FRAME.reindex([10, 15, 20, 30]).convert_dtypes(),
        "text": FRAME.astype(str),
        "indexed": FRAME.set_index(["Date", "SKU"]),
        "categories": FRAME.astype("category"),
        "file": tmp_path / "sales.csv",
        "bulk": tmp_path / "sales.csv",
    }[request.param]


def test_every_form_of_a_table_reads_the_same(table):
    rows = Rows(table, "sales", ["sku", "qty"])
    places = [rows.require(*names) for names in (["product", "sku"], ["qty"], ["price"], ["promo"])]
    product, units, price, promo, *stamps = rows.read(*places, *rows.time_columns())
    codes, names = product.labels()
    assert (codes.tolist(), names) == ([0, 1, 0], ["007", "=b"])
    assert units.numbers(whole=True).tolist() == [1200, 3, 4]
    assert units.numbers(mark=shared_mark([units, price])).tolist() == [1200, 3, 4]
    assert np.array_equal(price.numbers(gaps=True), [1.5, 2.25, np.nan], equal_nan=True)
    assert price.gaps().tolist() == [False, False, True]
    assert promo.flags().tolist() == [1, 0, 0]
    values, are_dates = rows.times(stamps)
    assert ((values / 86_400).tolist(), are_dates) == ([19735, 19735, 19736], True)


def test_an_error_names_the_row_or_the_line(tmp_path):
    with pytest.raises(ValueError, match="sales, row 30: the empty cell under 'price'"):
        Rows(FRAME, "sales").read(3)[0].numbers()
    with pytest.raises(ValueError, match="sales, row 20: '=b' under 'SKU' is not a number"):
        Rows(FRAME, "sales").read(1)[0].numbers()
    with pytest.raises(ValueError, match="sales needs a column named 'cost'"):
        Rows(FRAME, "sales").require("cost")
    (tmp_path / "sales.csv").write_text(EXPORT, "utf-8")
    [units] = Rows(tmp_path / "sales.csv", "sales", ["qty"]).read(2)
    with pytest.raises(ValueError, match=r"sales\.csv, line 6: '3' under 'Qty' is odd"):
        units.check(units.numbers(whole=True) % 2 == 0, "is odd")


def test_numbered_periods_keep_their_order_when_each_product_starts_again():
    rows = Rows(pd.DataFrame({"day": [1, 2, 3, 4, 5, 6, 7] * 2}), "sales")
    values, are_dates = rows.times(rows.read(*rows.time_columns()))
    assert (values.tolist(), are_dates) == ([1, 2, 3, 4, 5, 6, 7] * 2, False)


def test_text_stays_text_in_the_csv():
    write_csv(FRAME[["SKU", "price"]].assign(price=[-1.5, 0.1 + 0.2, np.nan]), out := io.StringIO())
    assert out.getvalue() == "SKU,price\n007,-1.5\n'=b,0.3\n007,\n"


@pytest.mark.parametrize(
    "extra", ["", "\n", ",,,\n", "# a note\n", "sku,note,qty\n", "8,x,3,,,\n", "9,,n/a\n", "9\n"]
)
def test_a_large_file_reads_as_a_small_one_does(extra, tmp_path, monkeypatch):
    body = '007,"a, b",1.5\n 7 ,,2\nNA,c,\n'
    (tmp_path / "t.csv").write_text(f"Title\n\nsku,note,qty\n{body}{extra}{body}", "utf-8")

    def contents():
        sku, qty = Rows(tmp_path / "t.csv", "t", ["sku", "qty"]).read(0, 2, numeric=[2])
        codes, names = sku.labels()
        return [names[c] for c in codes], qty.lines.tolist(), str(qty.numbers(gaps=True))

    small = contents()
    monkeypatch.setattr(rows_module, "BULK_BYTES", 0)
    monkeypatch.setattr(bulk, "CHUNK_CELLS", 4)
    assert contents() == small
    assert small[0][:3] == ["007", "7", "NA"]


def test_a_large_file_names_its_overfull_line_and_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(rows_module, "BULK_BYTES", 0)
    (tmp_path / "t.csv").write_text("sku,qty\n" + "a,1\n" * 200 + "b,1,5\n", "utf-8")
    with pytest.raises(ValueError, match=r"line 202: .* more than the table's 2 cells"):
        Rows(tmp_path / "t.csv", "t").read(0, 1)
    monkeypatch.setattr(bulk, "CHUNK_CELLS", 20)
    monkeypatch.setattr(bulk, "MAX_ROWS", 100)
    with pytest.raises(ValueError, match="over the limit of 100 rows"):
        Rows(tmp_path / "t.csv", "t").read(0, 1)
