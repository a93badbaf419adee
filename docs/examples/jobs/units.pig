paid = LOAD '/warehouse/orders' AS (id:long, sku:chararray, price:int, qty:int);
by_sku = GROUP paid BY sku;
units = FOREACH by_sku GENERATE group AS sku, SUM(paid.qty) AS units, MAX(paid.price) AS price;
STORE units INTO '/warehouse/units';
