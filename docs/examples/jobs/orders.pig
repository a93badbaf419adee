REGISTER /usr/lib/pig/piggybank.jar
DEFINE Host org.apache.pig.piggybank.evaluation.util.apachelogparser.HostExtractor();
%default MIN_PRICE 3

orders = LOAD '/data/orders/2024-05-*' USING JsonLoader('id:long, referrer:chararray, city:chararray,
    country:chararray, items:{(sku:chararray, price:int, qty:int)}');

lines = FOREACH orders GENERATE id, FLATTEN(items);
paid = FILTER lines BY price >= $MIN_PRICE;
STORE paid INTO '/warehouse/orders';

sources = FOREACH orders GENERATE Host(referrer) AS host;
referrers = FOREACH (GROUP sources BY host) GENERATE group AS host, COUNT(sources) AS orders;
STORE referrers INTO '/warehouse/referrers' USING JsonStorage();
