"""Translated from cube.pig."""

from pigjson.relations import (
    AvroStorage,
    CSVExcelStorage,
    Job,
    Relation,
    col,
    fn,
    run_main,
    when,
)

SALES = CSVExcelStorage(
    ",",
    "NO_MULTILINE",
    "UNIX",
    "SKIP_INPUT_HEADER",
    schema="region:chararray, product:chararray, units:int, price:double",
)


def totals(sales: Relation) -> Relation:
    # valued = FOREACH sales GENERATE region .. units,
    #     (CASE WHEN units >= 100 THEN price * 0.9 WHEN units >= 10 THEN price * 0.95 ELSE price END) * units AS amount;
    valued = sales.select(
        "region",
        "product",
        "units",
        amount=when(col("units") >= 100, col("price") * 0.9)
        .when(col("units") >= 10, col("price") * 0.95)
        .otherwise(col("price"))
        * col("units"),
    )
    # cubed = CUBE valued BY CUBE(region, product);
    # totals = FOREACH cubed GENERATE FLATTEN(group) AS (region, product),
    #     SUM(cube.units) AS units, ROUND_TO(SUM(cube.amount), 2) AS amount;
    return valued.cube("region", "product").agg(
        units=fn.SUM(col("units")), amount=fn.ROUND_TO(fn.SUM(col("amount")), 2)
    )


def main() -> None:
    with Job() as job:
        # sales = LOAD 'sales.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')
        #     AS (region:chararray, product:chararray, units:int, price:double);
        sales = job.load("sales.csv", SALES)
        # STORE totals INTO 'out/totals' USING AvroStorage();
        job.store(totals(sales), "out/totals", AvroStorage())


if __name__ == "__main__":
    run_main(main)
