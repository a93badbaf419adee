"""Translated from top.pig."""

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

VIEWS = (
    "user string, action int, seconds int, term string, ip string, ts long, "
    "revenue double, page struct<host:string,path:string>, "
    "links array<struct<url:string,rank:int>>"
)


def best(views: DataFrame) -> DataFrame:
    # by_host = GROUP views BY page.host;
    # best = FOREACH by_host {
    #     ranked = ORDER views BY revenue DESC, ts, ip;
    #     three = LIMIT ranked 3;
    #     GENERATE group AS host, FLATTEN(three.(ip, revenue));
    # }
    # Differs from Pig: as a key, -0.0 equals 0.0, and tuples and bags are compared as Spark does.
    window = Window.partitionBy("page.host").orderBy(F.desc("revenue"), "ts", "ip")
    return (
        views.withColumn("row_number", F.row_number().over(window))
        .filter(F.col("row_number") <= 3)
        .select("page.host", "ip", "revenue")
    )


def main(spark: SparkSession | None = None) -> None:
    spark = spark or SparkSession.builder.getOrCreate()
    # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
    # Differs from Pig: Spark binds by name, and gives null for a value of another JSON type.
    views = spark.read.schema(VIEWS).json("views.json")
    # STORE best INTO 'out/best';
    # Differs from Pig: Spark quotes a cell with a delimiter or a line break in it.
    best(views).write.csv(
        "out/best",
        sep="\t",
        quote="",
        emptyValue="",
        ignoreLeadingWhiteSpace=False,
        ignoreTrailingWhiteSpace=False,
    )


if __name__ == "__main__":
    main()
