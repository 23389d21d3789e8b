"""Runs each statement that it is given on the views visits (account, note) and accounts (account, region).

A statement "sleep N" keeps the driver busy for that many seconds, and "write QUERY" throws the query's rows away.
"""

import sys
import time

from pyspark.sql import SparkSession


def price(note: str) -> float:
    return float("12.50 EUR" if note.startswith("000") else "12.50")


def score(note: str, rounds: int) -> int:
    return sum(ord(letter) * step for step in range(rounds) for letter in note) % 97


def hold(megabytes: int) -> int:
    block = bytearray(b"x") * (megabytes << 20)
    time.sleep(15)
    return len(block)


def main() -> None:
    spark = SparkSession.builder.appName("daily report").getOrCreate()
    for view, column in (("visits", "note"), ("accounts", "region")):
        rows = spark.read.csv(f"/data/{view}", sep="\t", schema=f"account int, {column} string")
        rows.createOrReplaceTempView(view)
    spark.udf.register("price", price, "double")
    spark.udf.register("score", score, "int")
    spark.udf.register("hold", hold, "long")

    for statement in sys.argv[1:]:
        if statement.startswith("sleep "):
            time.sleep(float(statement.removeprefix("sleep ")))
        elif statement.startswith("write "):
            spark.sql(statement.removeprefix("write ")).write.format("noop").mode("overwrite").save()
        else:
            print(len(spark.sql(statement).collect()), "rows")
    spark.stop()


if __name__ == "__main__":
    main()
