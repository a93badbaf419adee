orders = LOAD 'orders.json' USING JsonLoader('id:long, customer:chararray, items:{(sku:chararray, qty:int)}');
customers = LOAD 'customers.tsv' AS (id:chararray, country:chararray);
known = JOIN orders BY customer LEFT OUTER, customers BY id;
drawn = FOREACH known {
    several = FILTER items BY qty > 1;
    GENERATE orders::id AS id, country, several.sku AS skus, RANDOM() AS draw;
};
SPLIT drawn INTO training IF draw < 0.8, testing OTHERWISE;
STORE training INTO 'out/training' USING JsonStorage();
STORE testing INTO 'out/testing' USING JsonStorage();
