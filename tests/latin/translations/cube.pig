sales = LOAD 'sales.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')
    AS (region:chararray, product:chararray, units:int, price:double);
valued = FOREACH sales GENERATE region .. units,
    (CASE WHEN units >= 100 THEN price * 0.9 WHEN units >= 10 THEN price * 0.95 ELSE price END) * units AS amount;
cubed = CUBE valued BY CUBE(region, product);
totals = FOREACH cubed GENERATE FLATTEN(group) AS (region, product),
    SUM(cube.units) AS units, ROUND_TO(SUM(cube.amount), 2) AS amount;
STORE totals INTO 'out/totals' USING AvroStorage();
