"""Translated from holdout.pig."""

from pigjson import JsonLoader
from pigjson.relations import Job, JsonStorage, PigStorage, Relation, col, fn, run_main

ORDERS = JsonLoader(
    "id:long, customer:chararray, items:{(sku:chararray, qty:int)}", mode="positional"
)
CUSTOMERS = PigStorage(schema="id:chararray, country:chararray")


def drawn(orders: Relation, customers: Relation) -> Relation:
    # known = JOIN orders BY customer LEFT OUTER, customers BY id;
    known = orders.alias("orders").join(
        customers.alias("customers"), left_on="customer", right_on="id", how="left"
    )
    # drawn = FOREACH known {
    #     several = FILTER items BY qty > 1;
    #     GENERATE orders::id AS id, country, several.sku AS skus, RANDOM() AS draw;
    # }
    several = col("items").filter(col("qty") > 1)
    return known.select(
        col("orders::id").alias("id"), "country", skus=several["sku"], draw=fn.RANDOM()
    )


def training(drawn: Relation) -> Relation:
    # These columns, in this order, whatever else is passed in.
    drawn = drawn.select("id", "country", "skus", "draw")
    # SPLIT drawn INTO training IF draw < 0.8, testing OTHERWISE;
    return drawn.filter(col("draw") < 0.8)


def testing(drawn: Relation) -> Relation:
    # These columns, in this order, whatever else is passed in.
    drawn = drawn.select("id", "country", "skus", "draw")
    # SPLIT drawn INTO training IF draw < 0.8, testing OTHERWISE;
    return drawn.filter(~(col("draw") < 0.8))


def main() -> None:
    with Job() as job:
        # orders = LOAD 'orders.json' USING JsonLoader('id:long, customer:chararray, items:{(sku:chararray, qty:int)}');
        orders = job.load("orders.json", ORDERS)
        # customers = LOAD 'customers.tsv' AS (id:chararray, country:chararray);
        customers = job.load("customers.tsv", CUSTOMERS)
        # STORE training INTO 'out/training' USING JsonStorage();
        drawn_rows = drawn(orders, customers)
        job.store(training(drawn_rows), "out/training", JsonStorage())
        # STORE testing INTO 'out/testing' USING JsonStorage();
        job.store(testing(drawn_rows), "out/testing", JsonStorage())


if __name__ == "__main__":
    run_main(main)
