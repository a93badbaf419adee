views = LOAD '/data/views.json' USING JsonLoader('user:chararray, page:chararray, seconds:double');
pages = FOREACH (GROUP views BY page) GENERATE group AS page, COUNT(views) AS n;
ranked = ORDER pages BY n DESC;
top_pages = LIMIT ranked 2;
STORE top_pages INTO '/warehouse/top_pages';
